import { randomUUID } from 'node:crypto';
import { DiscardPolicy, RetentionPolicy, type StreamConfig } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { RUN_TYPES } from '@pawl/kernel';
import { LEAST_TOMBSTONE_MS, type QueueName } from '@pawl/ports';
import { cancelSubject, messageSubject, resultSubject, RESULTS_STREAM, startSubject } from '@pawl/protocol';
import { PUBLISHED } from './addresses.ts';

export const JOURNAL = 'PAWL_JOURNAL';
export const TIMERS = 'PAWL_TIMERS';
export const BLOBS = 'PAWL_BLOBS';
export const INTAKE = 'PAWL_INTAKE';
export const DEAD_LETTERS = 'PAWL_DEAD_LETTERS';
export const MESSAGE_IDS = 'PAWL_MESSAGE_IDS';
export const ROSTER = 'PAWL_ROSTER';
export const STATE = 'PAWL_STATE';

/** How long an entry stays on the roster unless its process stores it again. */
export const ROSTER_ENTRY_MS = 120_000;

export const stateSubject = (key: string): string => `pawl.state.${key}`;
export const jobSubject = (queue: string, key: string): string => `pawl.queue.${queue}.${key}`;
export const timerSubject = (key: string): string => `pawl.timer.${key}`;
export const blobSubject = (key: string): string => `pawl.blob.${key}`;
export const signalSubject = (topic: string): string => `pawl.signal.${topic}`;
export const messageIdSubject = (key: string): string => `pawl.message-id.${key}`;
/** It is among the signals because every service may publish those. */
export const rosterSubject = (processId: string): string => signalSubject(`roster.${processId}`);
export const DEAD_LETTER_SUBJECT = 'pawl.dead-letter';

/** A stream for each service, so that one service's backlog never slows another's consumers. */
export function streamOf(queue: QueueName): string {
  return `PAWL_${queue.slice(0, queue.indexOf('.')).toUpperCase()}`;
}

export type Wanted = Pick<StreamConfig, 'name' | 'subjects'> &
  Partial<StreamConfig> & {
    /** The settings that Pawl's guarantees rest on. An existing stream is given these, and keeps its others. */
    readonly required?: Partial<StreamConfig>;
    /** Pawl itself has its messages deleted by age. */
    readonly expires?: boolean;
    /** Nothing is lost with its messages. Any other stream is one of record. */
    readonly isDisposable?: boolean;
  };

/** A subject is a key, and a second message under it is turned down while the first is there. */
const KEYED = { max_msgs_per_subject: 1, discard: DiscardPolicy.New, discard_new_per_subject: true };

/** Pawl deletes what a message replaces. If the server did, a stray could replace any message. */
const UNLIMITED = { max_msgs_per_subject: -1 };

/** Long enough for a repeat to find its original's claim, however long an outage kept it waiting. */
const MESSAGE_ID_MS = 7 * 86_400_000;

/**
 * JetStream drops a message whose `Nats-Msg-Id` any caller has used within the stream's window, and acknowledges it.
 * Only a stream that has a source may have no window, so the intake gets one that never yields anything.
 */
const WITHOUT_DEDUPLICATION = {
  duplicate_window: 0,
  sources: [{ name: MESSAGE_IDS, filter_subject: messageIdSubject('none') }],
};

export const QUEUE_FAMILIES = ['reducer.inputs', 'inbox.*', 'model.*', 'tool.*'] as const;

/** How `streams.maxBytes` is divided. */
export const PERCENT_OF_BYTES: Readonly<Record<string, number>> = {
  [JOURNAL]: 45,
  [BLOBS]: 30,
  [RESULTS_STREAM]: 8,
  [INTAKE]: 4,
  [streamOf('reducer.inputs')]: 3,
  [TIMERS]: 2,
  [MESSAGE_IDS]: 2,
  [DEAD_LETTERS]: 2,
  ...Object.fromEntries(QUEUE_FAMILIES.slice(1).map((queue) => [streamOf(queue), 1])),
  [STATE]: 0.5,
  [ROSTER]: 0.5,
};

export const STREAM_NAMES = Object.keys(PERCENT_OF_BYTES);

/** A stream of record that reaches a limit refuses new messages. By default NATS would delete its oldest. */
export function wantedStreams(): Wanted[] {
  return describeStreams().map((wanted) =>
    wanted.isDisposable
      ? wanted
      : { ...wanted, required: { ...wanted.required, discard: DiscardPolicy.New } },
  );
}

/** A random description tells a stream from an earlier one of the same name, which was lost. */
function describeStreams(): Wanted[] {
  const queues = QUEUE_FAMILIES.map((queue) => ({
    name: streamOf(queue),
    subjects: [jobSubject(queue, '>')],
    description: randomUUID(),
    retention: RetentionPolicy.Workqueue,
    ...KEYED,
  }));
  const intake = RUN_TYPES.flatMap((type) =>
    [undefined, '*'].flatMap((caller) => [startSubject(type, caller), cancelSubject(type, caller)]),
  );
  return [
    { name: STATE, subjects: [stateSubject('>')], max_msgs_per_subject: 1, isDisposable: true },
    {
      name: JOURNAL,
      subjects: [PUBLISHED.src],
      subject_transform: PUBLISHED,
      required: { allow_direct: true },
      description: randomUUID(),
      duplicate_window: nanos(LEAST_TOMBSTONE_MS),
    },
    ...queues,
    { name: TIMERS, subjects: [timerSubject('>')], description: randomUUID(), required: UNLIMITED },
    { name: BLOBS, subjects: [blobSubject('>')], required: UNLIMITED },
    {
      name: MESSAGE_IDS,
      subjects: [messageIdSubject('*')],
      max_age: nanos(MESSAGE_ID_MS),
      expires: true,
      ...KEYED,
    },
    {
      name: ROSTER,
      subjects: [rosterSubject('*')],
      max_msgs_per_subject: 1,
      max_age: nanos(ROSTER_ENTRY_MS),
      isDisposable: true,
    },
    {
      name: INTAKE,
      subjects: [...intake, messageSubject(), messageSubject('*')],
      retention: RetentionPolicy.Workqueue,
      required: WITHOUT_DEDUPLICATION,
    },
    {
      name: RESULTS_STREAM,
      subjects: RUN_TYPES.map((type) => resultSubject({ type, id: '>' })),
      required: KEYED,
      expires: true,
    },
    { name: DEAD_LETTERS, subjects: [DEAD_LETTER_SUBJECT] },
  ];
}
