import { JetStreamApiCodes, type JetStreamManager, type StoredMsg } from '@nats-io/jetstream';
import { headers, type MsgHdrs } from '@nats-io/transport-node';
import type { Head } from '@pawl/broker';
import type { Session } from './connection.ts';
import { hasCode } from './errors.ts';
import { JOURNAL, journalSubject } from './streams.ts';
import { lastGenuine } from './strays.ts';

const PREVIOUS = 'Pawl-Previous';
const POSITION = 'Pawl-Position';
const LAST_BLOB = 'Pawl-Last-Blob';

/** A replicated stream's answer to an append whose message id is still being agreed on. */
const DUPLICATE_IN_PROCESS = 10158;
const LOST_RACE = [
  JetStreamApiCodes.StreamWrongLastSequence,
  JetStreamApiCodes.StreamWrongLastSequenceUnknown,
  DUPLICATE_IN_PROCESS,
];

/** A message on a log's subject: an entry, or the notice of a retirement, whose position is 0. */
export interface Link extends Head {
  /** The sequence of the log's link before this one. 0 if there was none. */
  readonly previous: number;
  /** On a notice: where the stream of blobs ended just before it. */
  readonly lastBlob: number;
  readonly data: Uint8Array;
}

type NewLink = Omit<Link, 'sequence' | 'lastBlob'> & { readonly lastBlob?: number };

/** Appends if `previous` is still the log's last link. Strays that have come after it make no difference. */
export async function append(session: Session, log: string, link: NewLink): Promise<Head | undefined> {
  for (let expected = link.previous; ;) {
    const head = await appendAfter(session, log, link, expected);
    if (head) return head;
    const { message, lastSequence } = await lastOf(session.manager, log);
    if ((message?.seq ?? 0) !== link.previous || lastSequence === expected) return undefined;
    expected = lastSequence;
  }
}

/** The message id backs up the expected sequence. A duplicate may be another writer's entry, so it is a lost race. */
async function appendAfter(
  { js }: Session,
  log: string,
  { previous, position, lastBlob, data }: NewLink,
  expected: number,
): Promise<Head | undefined> {
  const link = headers();
  link.set(PREVIOUS, String(previous));
  link.set(POSITION, String(position));
  if (lastBlob !== undefined) link.set(LAST_BLOB, String(lastBlob));
  try {
    const { duplicate, seq } = await js.publish(journalSubject(log), data, {
      headers: link,
      msgID: `${log}.${expected}`,
      expect: { lastSubjectSequence: expected },
    });
    return duplicate ? undefined : { position, sequence: seq };
  } catch (error) {
    if (hasCode(error, ...LOST_RACE)) return undefined;
    throw error;
  }
}

/** Whether Pawl wrote this message of the journal's stream. Any other is neither an entry nor a notice. */
export function isLink(sent: MsgHdrs | undefined): boolean {
  return sent?.has(POSITION) ?? false;
}

export async function lastLink(manager: JetStreamManager, log: string): Promise<Link | undefined> {
  return linkOf((await lastOf(manager, log)).message);
}

function lastOf(manager: JetStreamManager, log: string): ReturnType<typeof lastGenuine> {
  return lastGenuine(manager, JOURNAL, journalSubject(log), ({ header }) => isLink(header));
}

/** Gives nothing at the start of the chain, or of what is left of it. */
export async function linkBefore(manager: JetStreamManager, { previous }: Link): Promise<Link | undefined> {
  return previous === 0 ? undefined : linkAt(manager, previous);
}

export async function linkAt({ streams }: JetStreamManager, seq: number): Promise<Link | undefined> {
  return linkOf(await streams.getMessage(JOURNAL, { seq }));
}

function linkOf(message: StoredMsg | null | undefined): Link | undefined {
  if (!message || !isLink(message.header)) return undefined;
  const { seq: sequence, header, data } = message;
  const number = (name: string): number => Number(header.get(name));
  return {
    sequence,
    position: number(POSITION),
    previous: number(PREVIOUS),
    lastBlob: number(LAST_BLOB),
    data,
  };
}
