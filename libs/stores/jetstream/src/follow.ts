import type { Committed, JournalFeed } from '@pawl/ports';
import { parseSubject } from './addresses.ts';
import { isLink, splitPayload } from './chain.ts';
import type { Session } from './connection.ts';
import { getBatch } from './direct-get.ts';
import { JOURNAL } from './streams.ts';
import { nextMessage } from './walk.ts';

/** Only the stream's leader says whether more is left: a batch may come from a replica that lags. */
export async function follow(
  session: Session,
  after: number,
  limit: number,
): ReturnType<JournalFeed['follow']> {
  const { manager } = session;
  for (let from = after; await nextMessage(manager, JOURNAL, from);) {
    const { state } = await manager.streams.info(JOURNAL);
    const { entries, reached } = await scan(session, from, limit);
    const done = reached >= state.last_seq || !(await nextMessage(manager, JOURNAL, reached));
    // A cursor is always an entry's sequence, so a batch of nothing but strays cannot be given.
    if (entries.length > 0 || done || reached === from)
      return { entries, cursor: entries.at(-1)?.sequence ?? after, done };
    from = reached;
  }
  return { entries: [], cursor: after, done: true };
}

async function scan(
  { manager }: Session,
  after: number,
  limit: number,
): Promise<{ entries: Committed[]; reached: number }> {
  const messages = await getBatch(manager, { from: after + 1, subject: '>', limit });
  const entries = messages
    .filter(({ header }) => isLink(header))
    .map(({ subject, seq, data, header }) => ({
      log: parseSubject(subject).log,
      sequence: seq,
      entry: splitPayload(data, header).entry,
    }));
  return { entries, reached: messages.at(-1)?.seq ?? after };
}
