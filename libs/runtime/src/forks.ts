import {
  childId,
  grantOf,
  isEnding,
  PawlError,
  type Admitted,
  type Entry,
  type ForkInput,
  type Input,
  type Pending,
  type Run,
  type Start,
} from '@pawl/kernel';
import { invalidInput, type ForkOrder } from '@pawl/protocol';
import type { Core } from './core.ts';
import { foldRun } from './machines.ts';
import { runNotFound } from './runs.ts';
import { transcriptBefore } from './transcripts.ts';

/** A fork, ready to be appended. Without `from` there is nothing to share, and it is a plain start. */
export interface ForkPlan {
  readonly start: Start;
  readonly from?: { readonly prefix: readonly Entry[]; readonly input: ForkInput };
}

/** Works out forks. A fork copies all that it needs, so the run it came from may change or expire. */
export class Forks {
  constructor(private readonly core: Pick<Core, 'runs' | 'admissions'>) {}

  /** Throws a `PawlError` for an order that cannot be carried out. */
  async plan(id: string, { runId, seq, by, ref, variables }: ForkOrder): Promise<ForkPlan> {
    const { runs } = this.core;
    const entries = await runs.entries(runId);
    const whole = foldRun(entries);
    if (!whole) throw runNotFound(runId);
    if (seq > whole.seq)
      throw invalidInput(`Run ${runId} has ${whole.seq} events, so it cannot be forked at ${seq}.`);

    const shared = entriesThrough(entries, seq);
    const then = foldRun(shared) ?? whole;
    const { type, input } = then.start;
    const grant = grantOf(then.start);
    const start: Start = {
      id,
      type,
      input: { ...input, ...variables, agentRef: ref ?? then.ref ?? input.agentRef },
      context: then.context,
      startedBy: by,
      fork: { runId, seq, grant: grant && { maxTokens: grant.maxTokens, gates: grant.gates } },
    };
    const from = continuing(start, shared);
    if (!from) return { start };

    const revised = ref !== undefined || variables !== undefined;
    const admission = revised
      ? await this.admit(start, ref === undefined ? then.revision : undefined)
      : from.input.admission;
    const prelude = await this.prelude(entries, from.prefix.length, whole);
    return { start, from: { ...from, input: { ...from.input, admission, prelude } } };
  }

  /** A child that was under way when its parent was forked goes on from where it then was. */
  async planChild(start: Start, { id, inherited }: Pending): Promise<ForkPlan> {
    if (!inherited) return { start };
    const entries = await this.core.runs.entries(childId(inherited.from, id));
    const later = entries.findIndex(({ at }) => at >= inherited.asOf);
    return { start, from: continuing(start, later < 0 ? entries : entries.slice(0, later), inherited.asOf) };
  }

  private async admit(start: Start, revision: number | undefined): Promise<Admitted> {
    const admission = await this.core.admissions.resolve(start, revision);
    if (!admission.ok) throw PawlError.of(admission.error);
    return admission;
  }

  /** The conversation that the run continued. An earlier fork has its own copy, which may be in the prefix. */
  private async prelude(
    entries: readonly Entry[],
    shared: number,
    whole: Run,
  ): Promise<ForkInput['prelude']> {
    const inputs = entries.map(({ input }) => input as Input);
    const earlier = inputs.find((input) => input.type === 'fork');
    if (earlier) return inputs.indexOf(earlier) < shared ? [] : earlier.prelude;
    return transcriptBefore(this.core.runs, whole);
  }
}

/** An entry that ended the run is left out. A result or a decision in it is decided again; a cancel or a timeout is not. */
function continuing(start: Start, shared: readonly Entry[], asOf = shared.at(-1)?.at ?? 0): ForkPlan['from'] {
  const last = shared.at(-1);
  const ending = last?.events.some(isEnding) ? (last.input as Input) : undefined;
  const prefix = ending ? shared.slice(0, -1) : shared;
  if (prefix.length === 0) return undefined;

  const { redo: cause, admission } =
    ending?.type === 'fork' ? ending : { redo: ending, admission: undefined };
  const redo = cause?.type === 'settle' || cause?.type === 'decide' ? cause : undefined;
  return { prefix, input: { type: 'fork', start, asOf, admission, prelude: [], redo } };
}

function entriesThrough(entries: readonly Entry[], seq: number): readonly Entry[] {
  let events = 0;
  return entries.slice(0, entries.findIndex((entry) => (events += entry.events.length) >= seq) + 1);
}
