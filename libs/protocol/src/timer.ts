import { int64, readable, wire } from './wire.ts';

export function encodeTimer(dueAt: number | undefined): Uint8Array {
  return wire.Timer.encode({ dueAt }).finish();
}

export function decodeTimer(bytes: Uint8Array): number | undefined {
  const { dueAt } = readable('a timer', () => wire.Timer.decode(bytes));
  return dueAt == null ? undefined : int64(dueAt);
}
