import { segment, type Connection } from './connection.ts';
import type { Page, Pause, PauseRequest } from './types.ts';

/** A target is `agent:NAME`, `provider:NAME`, `run:ID`, a namespace, or `namespace:operation`. */
export interface Pauses {
  /** Oldest first. */
  list(): Promise<Pause[]>;
  /** Holds the target's calls before they begin. A target that is already paused stays as it is. */
  pause(request: PauseRequest): Promise<Pause>;
  /** Gives the pause that it lifted. A target that is not paused is `PAUSE_NOT_FOUND`. */
  resume(target: string): Promise<Pause>;
}

export function httpPauses(connection: Connection): Pauses {
  return {
    list: async () => (await connection.json<Page<Pause>>('GET', '/v1/pauses')).items,
    pause: (body) => connection.json('POST', '/v1/pauses', { body }),
    resume: async (target) => connection.json('DELETE', `/v1/pauses/${segment(target)}`),
  };
}
