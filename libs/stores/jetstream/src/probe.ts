import { randomUUID } from 'node:crypto';
import { JetStreamApiCodes } from '@nats-io/jetstream';
import { PawlError } from '@pawl/kernel';
import { appendSubject } from './addresses.ts';
import type { Session } from './connection.ts';
import { hasCode, isFull } from './errors.ts';
import { remove } from './remove.ts';
import { JOURNAL } from './streams.ts';

const REFUSED = [JetStreamApiCodes.StreamWrongLastSequence, JetStreamApiCodes.StreamWrongLastSequenceUnknown];

/**
 * Throws `INVALID_CONFIG` unless the journal's leader checks a head across subjects. An old server ignores that header
 * in silence, and in a cluster the leader need not be the server whose version this connection was told.
 * The probe claims that the journal is empty, so it can only be made when it is not.
 */
export async function probeHeadCheck({ js, manager }: Session): Promise<void> {
  if ((await manager.streams.info(JOURNAL)).state.messages === 0) return;
  const expect = { lastSubjectSequence: 0, lastSubjectSequenceSubject: 'pawl.journal.*.*' };
  try {
    const { seq } = await js.publish(appendSubject(`probe.${randomUUID()}`), undefined, { expect });
    await remove(manager, JOURNAL, seq);
  } catch (error) {
    // A full cluster refuses before it checks. The reducer must start all the same, for runs to end and expire.
    if (hasCode(error, ...REFUSED) || isFull(error)) return;
    throw error;
  }
  throw new PawlError(
    'INVALID_CONFIG',
    `The NATS server that leads ${JOURNAL} ignores Nats-Expected-Last-Subject-Sequence-Subject. Upgrade every server to 2.14 or later.`,
  );
}
