import type { Pending, Progress, WatchEffect } from './effect.ts';
import type { KeptSignal, SignalKept, SignalReceived } from './event.ts';
import type { Failure } from './failure.ts';
import type { SignalInput } from './input.ts';
import { jsonSize, type Json, type JsonObject } from './json.ts';
import { LIMITS } from './limits.ts';
import type { Machine } from './machine.ts';
import { IGNORED, type Reaction } from './reaction.ts';
import type { Run } from './run.ts';

/** A signal as a caller sends it. */
export interface SignalRequest {
  readonly uri: string;
  /** `null` by default. */
  readonly value?: Json;
  /** A run hears the signals with one id once. Choose one if you may retry. */
  readonly id?: string;
  /** Only this run and its descendants hear it. */
  readonly runId?: string;
}

/** A message for the processes that wait for it, as a caller sends it. It travels as a signal. */
export interface MessageRequest extends Pick<SignalRequest, 'id' | 'runId'> {
  readonly name: string;
  readonly correlationKey?: string | number;
  readonly variables?: JsonObject;
}

/** How many signals a run keeps for a watch that it has yet to open, and how large they are in all. */
const MOST_KEPT = { count: 100, bytes: LIMITS.valueBytes };

export function standingWatches(run: Run): Pending<WatchEffect>[] {
  return run.pending.filter((effect) => effect.kind === 'watch').filter(({ standing }) => standing);
}

/**
 * The only id under which a watch takes its server's next update. If several workers report it, only the first
 * counts.
 */
export function nextReadingId({ id, readings = 0 }: Pending): string {
  return `${id}.${readings + 1}`;
}

/** Records the version that a watch's resource starts from. */
export function recordBaseline(run: Run, watch: Pending<WatchEffect>, version: unknown): Reaction {
  const { uri, through } = watch;
  if (through === undefined || watch.version !== undefined || typeof version !== 'string') return IGNORED;
  return deliverSignal(watch, { type: 'signal', uri, through, version, signalId: nextReadingId(watch) });
}

/** A run takes the signals with one key once. */
export function signalKey({ signalId, uri }: Pick<SignalInput, 'signalId' | 'uri'>): string {
  return JSON.stringify([signalId, uri]);
}

/** A signal names a URI and not an effect, so it stays valid even if an earlier signal has just replaced the watch. */
export function receiveSignal(machine: Machine, run: Run, input: SignalInput): Reaction {
  const { uri, signalId, through, value, by, groups } = input;
  const watch = watchFor(run, input);
  if (through !== undefined)
    return watch && signalId === nextReadingId(watch) ? deliverSignal(watch, input) : IGNORED;

  const isRepeat =
    (run.signals?.includes(signalKey(input)) ?? false) || (watch?.heard?.includes(signalId) ?? false);
  if (isRepeat || signalRefusal(machine, run, input)) return IGNORED;
  return watch
    ? deliverSignal(watch, input)
    : { events: [{ type: 'signal.kept', data: { uri, signalId, value, by, groups } }] };
}

/** Why the run can neither take a new signal now nor keep it for later. */
export function signalRefusal(machine: Machine, run: Run, input: SignalInput): Failure | undefined {
  const { id } = run.start;
  if (run.end) return { code: 'RUN_ENDED', message: `Run ${id} has ended.` };
  if (watchFor(run, input)) return machine.signalRefusal?.(run.state, input);
  if (!input.keep || !machine.mayListenTo?.(run.state, input.uri)) {
    return {
      code: 'NOT_LISTENING',
      message: `Run ${id} does not listen to ${input.uri}, and cannot keep this for later.`,
    };
  }
  const kept = [...(run.keptSignals ?? []), input].map(({ value = null }) => value);
  if (kept.length <= MOST_KEPT.count && jsonSize(kept, MOST_KEPT.bytes) <= MOST_KEPT.bytes) return undefined;
  return {
    code: 'MAILBOX_FULL',
    message: `Run ${id} keeps at most ${MOST_KEPT.count} early messages, of ${MOST_KEPT.bytes} bytes in all. Send this again once it has taken some.`,
  };
}

/** Hands on the oldest kept signal that the run now listens to. */
export function releaseKeptSignal(run: Run): Reaction {
  for (const kept of run.end ? [] : (run.keptSignals ?? [])) {
    const watch = watchFor(run, kept);
    if (watch) return deliverSignal(watch, { type: 'signal', ...kept });
  }
  return IGNORED;
}

/** What a run that ends must say of the signals that it kept and never took. */
export function untakenSignals({ keptSignals = [] }: Run): string[] {
  return keptSignals.map(
    ({ uri, signalId }) =>
      `The run ended without listening to ${uri}, so it never took the message ${signalId}.`,
  );
}

/** Folds a signal into the ids that the run has had, and the signals that it keeps. */
export function rememberSignal(run: Run, { type, data }: SignalKept | SignalReceived): Run {
  const key = signalKey(data);
  const { signals = [], keptSignals } = run;
  if (type === 'signal.kept')
    return { ...run, signals: [...signals, key], keptSignals: [...(keptSignals ?? []), data] };
  const others = keptSignals?.filter((kept) => signalKey(kept) !== key);
  return others?.length === keptSignals?.length
    ? { ...run, signals: [...signals, key] }
    : { ...run, keptSignals: others };
}

/** What a resource's update changes in its watch. */
export function afterReading({ readings = 0 }: Pending, version: string): Partial<Progress> {
  return { version, readings: readings + 1, retryAt: undefined, incident: undefined };
}

function watchFor(
  run: Run,
  { uri, through }: KeptSignal & Pick<SignalInput, 'through'>,
): Pending<WatchEffect> | undefined {
  return standingWatches(run).find((watch) => watch.uri === uri && watch.through === through);
}

function deliverSignal(
  { id }: Pending,
  { uri, signalId, version, value, by, groups }: SignalInput,
): Reaction {
  return {
    events: [{ type: 'signal.received', data: { id, uri, signalId, version, value, by, groups } }],
    next: value === undefined ? undefined : { type: 'signal', uri, value },
  };
}
