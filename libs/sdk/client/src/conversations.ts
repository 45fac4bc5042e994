import type { ConversationQuery, ConversationView as Conversation } from '@pawl/runtime';
import { segment, type Connection } from './connection.ts';
import { requestErasure, type Erasure, type ErasureOptions } from './erasures.ts';

export type { ConversationCall, ConversationItem } from '@pawl/runtime';
export type { Conversation, ConversationQuery };

/** An unknown id is `CONVERSATION_NOT_FOUND`. */
export interface Conversations {
  /** One page of what was said, oldest first. With `from: 'end'`, the newest page comes first. */
  get(id: string, query?: ConversationQuery): Promise<Conversation>;
  /** Erases a conversation and its runs, cancelling them if need be. Its id then begins a new one. */
  delete(id: string, options?: ErasureOptions): Promise<Erasure>;
}

export function httpConversations(connection: Connection): Conversations {
  const pathOf = (id: string): string => `/v1/conversations/${segment(id)}`;
  return {
    get: async (id, query) => connection.json('GET', pathOf(id), { query }),
    delete: async (id, options) => requestErasure(connection, 'DELETE', pathOf(id), options),
  };
}
