import { messageOf, type Failure } from '@pawl/kernel';
import { pawl } from './generated/messages.js';

export import wire = pawl.v1;

/** A message that no retry will make readable. */
export class Unreadable extends Error {
  override readonly name = 'Unreadable';
}

/** Runs a decoder that does no I/O, so that whatever it throws is the message's fault. */
export function readable<T>(what: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw new Unreadable(`Cannot read ${what}: ${messageOf(error)}`, { cause: error });
  }
}

/** protobufjs types an int64 as a number, yet decodes it as a `Long`. */
export function int64(value: unknown): number {
  return Number(value ?? 0);
}

export function toFailure({ code, message, reason }: wire.Failure.$Properties): Failure {
  return { code: code ?? '', message: message ?? '', reason: reason ?? undefined };
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Throws for bytes that are not UTF-8. */
export function decodeUtf8(bytes: Uint8Array): string {
  return utf8.decode(bytes);
}

/** For what Pawl wrote itself. What a caller sent is read by `readSentJson`. */
export function parseJson(bytes: Uint8Array): unknown {
  return JSON.parse(utf8.decode(bytes));
}

export function jsonBytes(value: unknown): Uint8Array {
  return Buffer.from(JSON.stringify(value));
}
