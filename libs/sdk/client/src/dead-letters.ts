import { segment, type Connection } from './connection.ts';
import type { DeadLetter, DeadLetterReplay, DeadLetterSummary, Page, PageQuery } from './types.ts';

/** Messages that Pawl could do nothing with. An unknown id is `DEAD_LETTER_NOT_FOUND`. */
export interface DeadLetters {
  /** Oldest first, without their bodies. */
  list(query?: PageQuery): Promise<Page<DeadLetterSummary>>;
  get(id: string): Promise<DeadLetter>;
  /** Sends a letter again to where it came from, and deletes it. If it fails again, it becomes a new letter. */
  replay(id: string): Promise<DeadLetterReplay>;
  /** Deletes a letter for good. */
  drop(id: string): Promise<void>;
}

export function httpDeadLetters(connection: Connection): DeadLetters {
  const pathOf = (id: string): string => `/v1/dead-letters/${segment(id)}`;
  return {
    list: (query) => connection.json('GET', '/v1/dead-letters', { query }),
    get: async (id) => connection.json('GET', pathOf(id)),
    replay: async (id) => connection.json('POST', `${pathOf(id)}/replay`),
    async drop(id) {
      await connection.json('DELETE', pathOf(id));
    },
  };
}
