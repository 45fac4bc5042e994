import type { StoredMsg } from '@nats-io/jetstream';
import { jsonBytes } from '@pawl/protocol';
import type { Session } from './connection.ts';
import { isStray } from './strays.ts';
import { STATE, stateSubject } from './streams.ts';

// Small records about the journal's delivery. None is needed to read a journal: without one, Pawl only does more
// of its work again. Each names its journal, and means nothing for another.

type StateSession = Pick<Session, 'js' | 'manager' | 'journalId'>;

/** Where the journal ended when it was upgraded. No earlier entry has an outbox. */
export const UPGRADED_AT = 'upgraded-at';

/** When the oldest job that the upgrade found was queued. An entry that is older had all of its dispatches sent. */
export const UNSETTLED_SINCE = 'unsettled-since';

export async function readState({ manager, journalId }: StateSession, key: string): Promise<unknown> {
  const message: StoredMsg | null = await manager.streams.getMessage(STATE, {
    last_by_subj: stateSubject(key),
  });
  const record =
    message && !isStray(message) ? message.json<{ journalId: string; value: unknown }>() : undefined;
  return record?.journalId === journalId ? record.value : undefined;
}

export async function writeState(
  { js, journalId }: StateSession,
  key: string,
  value: unknown,
): Promise<void> {
  await js.publish(stateSubject(key), jsonBytes({ journalId, value }));
}

/** The last part of each key that begins with this one. */
export async function listState({ manager }: StateSession, key: string): Promise<string[]> {
  const prefix = stateSubject(`${key}.`);
  const { state } = await manager.streams.info(STATE, { subjects_filter: `${prefix}*` });
  return Object.keys(state.subjects ?? {}).map((subject) => subject.slice(prefix.length));
}
