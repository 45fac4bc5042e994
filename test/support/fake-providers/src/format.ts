import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isJsonObject, type Json, type JsonObject, type ModelUsage } from '@pawl/kernel';
import { z } from 'zod';
import type { Conversation, FormatName, SeenMessage, SeenRequest, SeenResult, Stop } from './script.ts';

/** One provider's API, as its server sees it. */
export interface Format {
  readonly name: FormatName;
  readonly path: RegExp;
  keyOf(headers: IncomingHttpHeaders): string | undefined;
  /** The status and the message for a wrong key. */
  readonly denial: readonly [number, string];
  /** Throws `Violation` where the real server answers 400. */
  read(request: Pick<SeenRequest, 'url' | 'headers' | 'body'>): Conversation;
  /** The format's words for how a turn ends: normally, normally with calls, and otherwise. */
  readonly stops: Record<'text' | 'calls', string> & Partial<Record<Stop, string>>;
  write(turn: Turn, request: SeenRequest): JsonObject;
  error(status: number, message: string): JsonObject;
}

/** A scripted turn with its defaults filled in. */
export interface Turn {
  /** Differs for every response of a server. */
  readonly serial: number;
  readonly text: string;
  readonly calls: readonly { id: string | undefined; name: string; args: Json; argsText: string }[];
  readonly reasoning: string | undefined;
  readonly usage: ModelUsage | undefined;
  readonly stop: string;
}

class Violation extends Error {}

export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Violation(message);
}

export function parse<T>(schema: z.ZodType<T>, body: JsonObject): T {
  const { data, error } = schema.safeParse(body);
  if (error) throw new Violation(z.prettifyError(error));
  return data;
}

export const jsonObject = z.custom<JsonObject>(isJsonObject, 'Expected an object');

/** A signature that any fake can check without having issued it. It ignores key order and cache marks. */
export function sign(...signed: unknown[]): string {
  const canonical = JSON.stringify(signed, (key, value: unknown) => {
    if (key === 'cache_control') return undefined;
    if (typeof value === 'string') return value.toWellFormed();
    return isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(byKey)) : value;
  });
  return hash('sha256', canonical, 'base64');
}

function byKey([a]: [string, unknown], [b]: [string, unknown]): number {
  return a < b ? -1 : 1;
}

export function bearerKey(headers: IncomingHttpHeaders): string | undefined {
  return /^Bearer (.+)$/.exec(headers.authorization ?? '')?.[1];
}

/** For formats that send each result on its own: adds one to the turn's tool message. */
export function addResult(messages: SeenMessage[], result: SeenResult): void {
  const last = messages.at(-1);
  if (last?.role === 'tool') messages.splice(-1, 1, { role: 'tool', results: [...last.results, result] });
  else messages.push({ role: 'tool', results: [result] });
}
