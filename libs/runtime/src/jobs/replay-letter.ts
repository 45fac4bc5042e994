import { isJsonObject, PawlError, type Json, type TaskEvent } from '@pawl/kernel';
import type { Dispatch, QueueName, StoredDeadLetter } from '@pawl/ports';
import {
  attemptNamedBy,
  encodeTaskEvent,
  inferEnvelope,
  isCallerSubject,
  parseJson,
  type CallJob,
} from '@pawl/protocol';
import { PreCallCheck } from '../calls/pre-call-check.ts';
import type { Core } from '../core.ts';
import { attemptKey } from './jobs.ts';

export const REPLAY_OUTCOMES = ['sent', 'obsolete'] as const;
/** `obsolete` is a call that its run no longer needs from this job: it was answered, given up or sent again. */
export type ReplayOutcome = (typeof REPLAY_OUTCOMES)[number];

export type ReplayCore = Pick<
  Core,
  | 'broker'
  | 'store'
  | 'callers'
  | 'values'
  | 'runs'
  | 'pauses'
  | 'reducer'
  | 'registry'
  | 'outbox'
  | 'clock'
  | 'settings'
>;

/** Any worker may write a letter, so its source is checked before it becomes part of a subject. */
const QUEUE = /^(reducer\.inputs|(inbox|model|tool)\.[\w-]+)$/;

/**
 * Sends a letter to where it came from, in a form that its taker recognises if it has had it before. So it is safe
 * to do twice. Throws `DEAD_LETTER_NOT_REPLAYABLE`.
 */
export async function replayLetter(core: ReplayCore, letter: StoredDeadLetter): Promise<ReplayOutcome> {
  const { source } = letter;
  if (core.callers && isCallerSubject(source)) {
    const envelope = letter.envelope ?? inferEnvelope(letter);
    if (!envelope) {
      throw notReplayable(
        letter,
        'it names no id and may have taken effect. Look at its runs, and have the caller send it again if need be',
      );
    }
    await core.callers.resend(source, letter.body, envelope);
    return 'sent';
  }
  if (!QUEUE.test(source)) throw notReplayable(letter, 'its source is no queue or subject that Pawl serves');
  const jobs = await jobsFor(core, source as QueueName, letter);
  await core.broker.dispatch(jobs);
  return jobs.length > 0 ? 'sent' : 'obsolete';
}

async function jobsFor(core: ReplayCore, queue: QueueName, letter: StoredDeadLetter): Promise<Dispatch[]> {
  const call = /^(model|tool)\./.test(queue) && attemptNamedBy(letter.body);
  if (call) return jobsForCall(core, queue, call);
  const event = queue.startsWith('inbox.webhook-') && undeliveredEvent(letter.body);
  const body = event ? await encodeTaskEvent(core.values, event) : letter.body;
  return [{ kind: 'job', queue, key: `dead-letter-${letter.id}`, body }];
}

/**
 * Pawl's own workers fail a call whose job they cannot do, and its run sends another. An external worker leaves the
 * run waiting, and would take any job as a new call, so it gets one only if the journal still calls for it.
 */
async function jobsForCall(core: ReplayCore, queue: QueueName, attempt: CallJob): Promise<Dispatch[]> {
  const key = attemptKey(attempt);
  const isExternal = (await core.registry.externalNamespaces()).some((name) => queue === `tool.${name}`);
  if (!isExternal || !/^[\w.~-]+$/.test(key)) return [];
  // A job leaves its queue only after its result is queued, so checking in this order cannot miss both.
  if (await core.broker.queues.holds(queue, key)) return [];
  const run = await new PreCallCheck(core, core.reducer, attempt).waitingRun();
  const dispatches = run ? await core.outbox.allDispatchesFor(run) : [];
  // An input may stand in for the job, as when its arguments no longer fit. The reducer ignores a repeat.
  return dispatches.filter(
    (each) => each.kind === 'job' && (each.key === key || each.queue === 'reducer.inputs'),
  );
}

/** A webhook that gives up on an event stores it as the JSON that it posted, and not as a job. */
function undeliveredEvent(body: Uint8Array): TaskEvent | undefined {
  try {
    const event = parseJson(body) as Json;
    return isJsonObject(event) && isJsonObject(event.task) ? (event as unknown as TaskEvent) : undefined;
  } catch {
    return undefined;
  }
}

function notReplayable({ id }: StoredDeadLetter, why: string): PawlError {
  return new PawlError('DEAD_LETTER_NOT_REPLAYABLE', `Dead letter ${id} is kept, and not replayed: ${why}.`);
}
