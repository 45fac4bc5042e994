import { readable, wire } from './wire.ts';

/** One model worker's word to the others that a provider has answered 429. */
export interface Pause {
  readonly subject: string;
  /** 0 ends the pause. */
  readonly forMs: number;
}

export const PAUSE_TOPIC = 'quota.pause';

export function encodePause(pause: Pause): Uint8Array {
  return wire.Pause.encode(pause).finish();
}

export function decodePause(bytes: Uint8Array): Pause {
  const { subject, forMs } = readable('a pause', () => wire.Pause.decode(bytes));
  return { subject, forMs };
}
