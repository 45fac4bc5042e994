import { segment, type Connection } from './connection.ts';
import { requestErasure, type Erasure, type ErasureOptions } from './erasures.ts';

/** An unknown id is `CONVERSATION_NOT_FOUND`. */
export interface Conversations {
  /** Erases a conversation and its runs, cancelling them if need be. Its id then begins a new one. */
  delete(id: string, options?: ErasureOptions): Promise<Erasure>;
}

export function httpConversations(connection: Connection): Conversations {
  return {
    delete: async (id, options) =>
      requestErasure(connection, 'DELETE', `/v1/conversations/${segment(id)}`, options),
  };
}
