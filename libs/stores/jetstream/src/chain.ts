import { JetStreamApiCodes, type JetStreamManager, type StoredMsg } from '@nats-io/jetstream';
import { headers, type MsgHdrs } from '@nats-io/transport-node';
import { RETENTION_LOG, type Head } from '@pawl/ports';
import { appendSubject, filterOf, parseSubject } from './addresses.ts';
import { withBallast } from './ballast.ts';
import type { Session } from './connection.ts';
import { hasCode } from './errors.ts';
import { lastGenuine } from './strays.ts';
import { JOURNAL } from './streams.ts';

const PREVIOUS = 'Pawl-Previous';
const POSITION = 'Pawl-Position';
const LAST_BLOB = 'Pawl-Last-Blob';
/** How many bytes at the end of the message are what the entry sets going, and not the entry itself. */
const OUTBOX_BYTES = 'Pawl-Outbox';

/** A replicated stream's answer to an append whose message id is still being agreed on. */
const DUPLICATE_IN_PROCESS = 10158;
const LOST_RACE = [
  JetStreamApiCodes.StreamWrongLastSequence,
  JetStreamApiCodes.StreamWrongLastSequenceUnknown,
  DUPLICATE_IN_PROCESS,
];

/** A message of a log: an entry, or the tombstone of a retirement, whose position is 0. */
export interface Link extends Head {
  /** The sequence of the log's link before this one. 0 if there was none. */
  readonly previous: number;
  /** On a tombstone: where the stream of blobs ended just before it. */
  readonly lastBlob: number;
  readonly data: Uint8Array;
  /** Set on an entry that stands for a job. Any other is the relay's. */
  readonly address?: string;
}

type NewLink = Omit<Link, 'sequence' | 'lastBlob'> & {
  readonly lastBlob?: number;
  /** The body of the job at `address`, or else the dispatches for the relay. */
  readonly outbox?: Uint8Array;
};

/** Appends if `previous` is still the log's last link. Strays that have come after it make no difference. */
export async function append(session: Session, log: string, link: NewLink): Promise<Head | undefined> {
  const freesRoom = link.position === 0 || log === RETENTION_LOG;
  if (!freesRoom) session.health.assertRoom();
  for (let expected = link.previous; ;) {
    const write = (): Promise<Head | undefined> => appendAfter(session, log, link, expected);
    const head = await (freesRoom ? withBallast(session, write) : write());
    if (head) return head;
    const { message, lastSequence } = await lastOf(session.manager, log);
    if ((message?.seq ?? 0) !== link.previous || lastSequence === expected) return undefined;
    expected = lastSequence;
  }
}

/**
 * The message id backs up the expected sequence, also against an append of release 0.1.0 that a cluster is still
 * agreeing on. A duplicate may be another writer's entry, so it is a lost race.
 */
async function appendAfter(
  { js }: Session,
  log: string,
  { previous, position, lastBlob, data, address, outbox }: NewLink,
  expected: number,
): Promise<Head | undefined> {
  const link = headers();
  link.set(PREVIOUS, String(previous));
  link.set(POSITION, String(position));
  if (lastBlob !== undefined) link.set(LAST_BLOB, String(lastBlob));
  if (outbox) link.set(OUTBOX_BYTES, String(outbox.length));
  try {
    const payload = outbox ? Buffer.concat([data, outbox]) : data;
    const { duplicate, seq } = await js.publish(appendSubject(log, address), payload, {
      headers: link,
      msgID: `${log}.${expected}`,
      expect: { lastSubjectSequence: expected, lastSubjectSequenceSubject: filterOf(log) },
    });
    return duplicate ? undefined : { position, sequence: seq };
  } catch (error) {
    if (hasCode(error, ...LOST_RACE)) return undefined;
    throw error;
  }
}

/** Whether Pawl wrote this message of the journal's stream. Any other is neither an entry nor a tombstone. */
export function isLink(sent: MsgHdrs | undefined): boolean {
  return sent?.has(POSITION) ?? false;
}

/** The two parts of a link's message. */
export function splitPayload(
  data: Uint8Array,
  sent: MsgHdrs | undefined,
): { entry: Uint8Array; outbox?: Uint8Array } {
  if (!sent?.has(OUTBOX_BYTES)) return { entry: data };
  const end = data.length - Number(sent.get(OUTBOX_BYTES));
  return { entry: data.subarray(0, end), outbox: data.subarray(end) };
}

export async function lastLink(manager: JetStreamManager, log: string): Promise<Link | undefined> {
  return linkOf((await lastOf(manager, log)).message);
}

function lastOf(manager: JetStreamManager, log: string): ReturnType<typeof lastGenuine> {
  return lastGenuine(manager, JOURNAL, filterOf(log), ({ header }) => isLink(header));
}

/** Gives nothing at the start of the chain, or of what is left of it. */
export async function linkBefore(manager: JetStreamManager, { previous }: Link): Promise<Link | undefined> {
  return previous === 0 ? undefined : linkAt(manager, previous);
}

export async function linkAt({ streams }: JetStreamManager, seq: number): Promise<Link | undefined> {
  return linkOf(await streams.getMessage(JOURNAL, { seq }));
}

export function linkOf(message: StoredMsg | null | undefined): Link | undefined {
  if (!message || !isLink(message.header)) return undefined;
  const { seq: sequence, subject, header, data } = message;
  const number = (name: string): number => Number(header.get(name));
  return {
    sequence,
    position: number(POSITION),
    previous: number(PREVIOUS),
    lastBlob: number(LAST_BLOB),
    data: splitPayload(data, header).entry,
    address: parseSubject(subject).address,
  };
}
