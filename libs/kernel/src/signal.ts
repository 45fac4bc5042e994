import type { Pending, Progress, WatchEffect } from './effect.ts';
import type { SignalReceived } from './event.ts';
import type { SignalInput } from './input.ts';
import type { Json } from './json.ts';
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

/** A signal that comes again after this many others counts as new. */
const REMEMBERED = 100;

export function standingWatches(run: Run): Pending<WatchEffect>[] {
  return run.pending.filter((effect) => effect.kind === 'watch').filter(({ standing }) => standing);
}

/** A signal names a URI and not an effect, so one that comes hard on the heels of another is not stale. */
export function receiveSignal(
  run: Run,
  { uri, signalId, through, version, value, by }: SignalInput,
): Reaction {
  const watch = standingWatches(run).find((each) => each.uri === uri && each.through === through);
  if (!watch || watch.heard?.includes(signalId)) return IGNORED;
  return {
    events: [{ type: 'signal.received', data: { id: watch.id, uri, signalId, version, value, by } }],
    next: value === undefined ? undefined : { type: 'signal', uri, value },
  };
}

export function hearing({ heard = [] }: Pending, { data }: SignalReceived): Partial<Progress> {
  return { heard: [...heard.slice(1 - REMEMBERED), data.signalId], version: data.version };
}
