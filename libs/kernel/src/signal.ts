import type { Pending, Progress, WatchEffect } from './effect.ts';
import type { SignalReceived } from './event.ts';
import type { SignalInput } from './input.ts';
import type { Json, JsonObject } from './json.ts';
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

/** A signal that comes again after this many others counts as new. */
const REMEMBERED = 100;

export function standingWatches(run: Run): Pending<WatchEffect>[] {
  return run.pending.filter((effect) => effect.kind === 'watch').filter(({ standing }) => standing);
}

/** The only id under which a watch takes its server's next update, so of the workers that report one, one wins. */
export function nextReadingId({ id, readings = 0 }: Pending): string {
  return `${id}.${readings + 1}`;
}

/** Records the version that a watch's resource starts from. */
export function baseline(run: Run, watch: Pending<WatchEffect>, version: unknown): Reaction {
  const { uri, through } = watch;
  if (through === undefined || watch.version !== undefined || typeof version !== 'string') return IGNORED;
  return receiveSignal(run, { type: 'signal', uri, through, version, signalId: nextReadingId(watch) });
}

/** A signal names a URI and not an effect, so one that comes hard on the heels of another is not stale. */
export function receiveSignal(
  run: Run,
  { uri, signalId, through, version, value, by, groups }: SignalInput,
): Reaction {
  const watch = standingWatches(run).find((each) => each.uri === uri && each.through === through);
  if (!watch || watch.heard?.includes(signalId)) return IGNORED;
  if (through !== undefined && signalId !== nextReadingId(watch)) return IGNORED;
  return {
    events: [{ type: 'signal.received', data: { id: watch.id, uri, signalId, version, value, by, groups } }],
    next: value === undefined ? undefined : { type: 'signal', uri, value },
  };
}

export function hearing({ heard = [], readings = 0 }: Pending, { data }: SignalReceived): Partial<Progress> {
  return data.version === undefined
    ? { heard: [...heard.slice(1 - REMEMBERED), data.signalId] }
    : { version: data.version, readings: readings + 1, retryAt: undefined, incident: undefined };
}
