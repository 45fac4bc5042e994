import type { JsonObject, Start } from '@pawl/kernel';
import type { Page } from '@pawl/ports';
import { invalidInput } from '@pawl/protocol';
import type { BaseCore } from '../base-core.ts';
import { decodeCursor, encodeCursor, fingerprintOf, type Cursor } from '../dialogue/cursor.ts';
import { jsonBytes, PAGE_BYTES, type ConversationItem } from '../dialogue/item.ts';
import { readRunItems } from '../dialogue/run-items.ts';
import { walkConversation } from '../dialogue/walk.ts';
import { subjectNotFound } from './erasures-api.ts';
import type { ReaderMemory } from './history-api.ts';

export { CONVERSATION_ENDS } from '../dialogue/cursor.ts';
export { CALL_STATUSES, ITEM_ROLES, type ConversationCall, type ConversationItem } from '../dialogue/item.ts';

const DEFAULT_LIMIT = 50;
/** A page that has grown past this waits for its turn before it reads on. */
const LARGE_PAGE_BYTES = 256 * 1024;

export interface ConversationQuery {
  /** The most items. A page has fewer if they are large. */
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly cursor?: string;
  /** With `end`, the first page has the newest items, and `next` leads to older ones. `start` by default. */
  readonly from?: Cursor['from'];
}

/** One page of a conversation. Its items are oldest first, whichever end the paging began at. */
export interface ConversationView extends Page<ConversationItem> {
  readonly id: string;
  /** The agent as its first run had it, as `name@version`. */
  readonly ref?: string;
  readonly context: JsonObject;
}

export interface ConversationReader {
  /** Is given who began the conversation, and its context. */
  mayRead(owner: Pick<Start, 'startedBy' | 'context'>): boolean;
  readonly memory?: Pick<ReaderMemory, 'awaitTurn'>;
}

/** Reads what was said in a conversation from the journals of its runs. */
export class ConversationsApi {
  constructor(private readonly core: Pick<BaseCore, 'runs' | 'conversations'>) {}

  /** Throws `INVALID_INPUT`, or `CONVERSATION_NOT_FOUND`, also for one that the reader may not read. */
  async get(id: string, query: ConversationQuery, reader: ConversationReader): Promise<ConversationView> {
    const { runs, conversations } = this.core;
    const state = await conversations.state(id);
    const { founding, beganAt } = state;
    if (!founding || !reader.mayRead({ startedBy: founding.startedBy, context: founding.admission.context }))
      throw subjectNotFound({ conversationId: id });

    const fingerprint = fingerprintOf(id, beganAt);
    let cursor = cursorOf(query, fingerprint);
    const items: ConversationItem[] = [];
    let next: string | null = null;
    let bytes = 0;
    for await (const step of walkConversation(state, (runId) => readRunItems(runs, runId, id), cursor)) {
      bytes += jsonBytes(step.item);
      if (items.length > 0 && (items.length >= (query.limit ?? DEFAULT_LIMIT) || bytes > PAGE_BYTES)) {
        next = encodeCursor(fingerprint, cursor);
        break;
      }
      items.push(step.item);
      cursor = step.cursor;
      if (bytes > LARGE_PAGE_BYTES) await reader.memory?.awaitTurn();
    }

    // If it was erased meanwhile, the runs that were read may be those of someone else's conversation with its id.
    if ((await conversations.state(id)).beganAt !== beganAt) throw subjectNotFound({ conversationId: id });
    const { ref, context } = founding.admission;
    return { id, ref, context, items: cursor.from === 'end' ? items.reverse() : items, next };
  }
}

function cursorOf({ cursor: text, from }: ConversationQuery, fingerprint: string): Cursor {
  if (text === undefined) return { from: from ?? 'start' };
  const cursor = decodeCursor(fingerprint, text);
  if (from === undefined || from === cursor.from) return cursor;
  throw invalidInput(`The cursor reads from the ${cursor.from}, so from cannot be ${from}. Leave from out.`);
}
