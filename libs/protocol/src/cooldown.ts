import { readable, wire } from './wire.ts';

/** One model worker's word to the others that a provider has answered 429. */
export interface Cooldown {
  readonly subject: string;
  /** 0 ends the cooldown. */
  readonly forMs: number;
}

export const COOLDOWN_TOPIC = 'quota.pause';

export function encodeCooldown(cooldown: Cooldown): Uint8Array {
  return wire.Cooldown.encode(cooldown).finish();
}

export function decodeCooldown(bytes: Uint8Array): Cooldown {
  const { subject, forMs } = readable('a cooldown', () => wire.Cooldown.decode(bytes));
  return { subject, forMs };
}
