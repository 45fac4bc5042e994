import type { JetStreamManager, StoredMsg } from '@nats-io/jetstream';
import { LRUCache } from 'lru-cache';
import { nextMessage } from './walk.ts';

const LONGEST_ACKNOWLEDGEMENT = 1024;
const OPENING_BRACE = 0x7b;
const ACKNOWLEDGEMENT = /^\{(?:"error": ?\{"code":.*\}, ?)?"stream": ?"[^"]+", ?"seq": ?\d+[^{}]*\}$/;

/**
 * Whether a body is a stray: JetStream's acknowledgement of somebody's publish. NATS sends that to whatever reply
 * subject the publisher named, without checking their permissions, so one can turn up on any subject of Pawl's.
 */
export function isStray({ data }: { readonly data: Uint8Array }): boolean {
  if (data[0] !== OPENING_BRACE || data.length > LONGEST_ACKNOWLEDGEMENT) return false;
  return ACKNOWLEDGEMENT.test(Buffer.from(data).toString());
}

/** For a subject that ends in strays: the last of them, and the genuine message before them, or 0. */
interface Scan {
  readonly stray: number;
  readonly genuine: number;
}

const scans = new WeakMap<JetStreamManager, LRUCache<string, Scan>>();

/** The last genuine message of a subject, and the sequence of its very last message, which may be a stray. */
export async function lastGenuine(
  manager: JetStreamManager,
  stream: string,
  subject: string,
  isGenuine: (message: StoredMsg) => boolean,
): Promise<{ message?: StoredMsg; lastSequence: number }> {
  const last = await manager.streams.getMessage(stream, { last_by_subj: subject });
  if (!last || isGenuine(last)) return { message: last ?? undefined, lastSequence: last?.seq ?? 0 };

  // A subject can only be read forwards. Remembering the scan keeps a heap of strays from slowing every read.
  const known = scans.get(manager) ?? new LRUCache<string, Scan>({ max: 1000 });
  scans.set(manager, known);
  const scan = known.get(subject);
  const earlier = scan?.genuine ? await manager.streams.getMessage(stream, { seq: scan.genuine }) : null;
  let message = earlier ?? undefined;
  let after = scan && (earlier || !scan.genuine) ? scan.stray : 0;
  for (let next; (next = await nextMessage(manager, stream, after, subject)); after = next.seq) {
    if (isGenuine(next)) message = next;
  }
  known.set(subject, { stray: after, genuine: message?.seq ?? 0 });
  return { message, lastSequence: after };
}
