import type { JetStreamManager } from '@nats-io/jetstream';
import { filterOf } from './addresses.ts';
import { linkOf, type Link } from './chain.ts';
import { getBatch } from './direct-get.ts';
import { JOURNAL } from './streams.ts';
import { nextMessage } from './walk.ts';

/** The server passes over about this many messages for the cost of one request for an entry by its sequence. */
const MESSAGES_A_REQUEST = 256;

/** Where a batch must begin for the server to go straight to the log's first message. */
export const FRONT = 1;

/**
 * Whether a batch costs less than the requests that it saves. The server has no index of a log's entries, so it
 * searches all messages within the batch's `reach`. From `FRONT`, that is from the log's first message to the last one
 * wanted. From anywhere else it is to the end of the stream, because the server also counts the entries that remain.
 */
export function isWorthABatch(reach: number, requestsSaved: number): boolean {
  return reach <= requestsSaved * MESSAGES_A_REQUEST;
}

/** The oldest link that is kept under a log's name. The server finds it without a search. */
export async function firstLink(manager: JetStreamManager, log: string): Promise<Link | undefined> {
  return linkOf(await nextMessage(manager, JOURNAL, 0, filterOf(log)));
}

/** A log's links from a sequence on, as a replica that may lag has them. */
export async function readBatch(
  manager: JetStreamManager,
  log: string,
  from: number,
  limit: number,
): Promise<Link[]> {
  const messages = await getBatch(manager, { from, subject: filterOf(log), limit });
  return messages.flatMap((message) => linkOf(message) ?? []);
}
