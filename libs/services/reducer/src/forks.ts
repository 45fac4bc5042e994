import { descriptorOf } from '@pawl/definitions';
import {
  childId,
  grantOf,
  isAgentRun,
  isEnding,
  isFromAdmin,
  PawlError,
  traceUnder,
  type Admitted,
  type Entry,
  type ForkInput,
  type Grant,
  type Input,
  type JsonObject,
  type Pending,
  type Run,
  type Start,
} from '@pawl/kernel';
import { invalidInput, type ForkOrder } from '@pawl/protocol';
import { definitionRefusal, foldRun, forkConfinement, runNotFound, type Core } from '@pawl/runtime';

/** A fork, ready to be appended. Without `from` there is nothing to share, and it is a plain start. */
export interface ForkPlan {
  readonly start: Start;
  readonly from?: { readonly prefix: readonly Entry[]; readonly input: ForkInput };
}

/** Works out forks. A fork copies all that it needs, so the run it came from may change or expire. */
export class Forks {
  constructor(private readonly core: Pick<Core, 'runs' | 'transcripts' | 'admissions'>) {}

  /** Throws a `PawlError` for an order that cannot be carried out. */
  async plan(
    id: string,
    { runId, seq, by, ref, variables, trace, confinement }: ForkOrder,
  ): Promise<ForkPlan> {
    const { runs } = this.core;
    const entries = await runs.entries(runId, seq);
    const whole = foldRun(entries);
    if (!whole) throw runNotFound(runId);
    if (seq > whole.seq)
      throw invalidInput(`Run ${runId} has ${whole.seq} events, so it cannot be forked at ${seq}.`);

    const gone = entries[0]?.snapshot?.seq ?? 0;
    if (seq <= gone) throw invalidInput(`The first ${gone} events of run ${runId} have expired.`);

    const shared = entriesThrough(entries, seq);
    const then = foldRun(shared) ?? whole;
    const { type, priority } = then.start;
    const start: Start = {
      id,
      type,
      input: inputOf(then, ref, variables),
      context: then.context,
      priority,
      startedBy: by,
      confined: confinement && true,
      confinement: forkConfinement(then.start.confinement, confinement, ref),
      trace: traceUnder(trace),
      fork: { runId, seq, grant: lasting(grantOf(then.start)) },
    };
    const refusal = definitionRefusal(start);
    if (refusal) throw PawlError.of(refusal);
    const from = continuing(start, shared);
    // Forking a start that was refused must not lend it the admin's rights, unless they chose the definition themselves.
    if (!from)
      return { start: ref !== undefined || isFromAdmin(then.start) ? start : { ...start, confined: true } };

    // An agent's variables are in its instruction, so it is set up again.
    const revised = ref !== undefined || (variables !== undefined && isAgentRun(type));
    const admission = revised
      ? await this.admit(start, ref === undefined ? then.revision : undefined)
      : from.input.admission;
    if (!isAgentRun(type))
      return { start, from: { ...from, input: { ...from.input, admission, variables } } };
    const prelude = await this.prelude(entries, from.prefix.length, whole);
    return { start, from: { ...from, input: { ...from.input, admission, prelude } } };
  }

  /** A child that was under way when its parent was forked goes on from where it then was. */
  async planChild(start: Start, { id, inherited, dialogue }: Pending): Promise<ForkPlan> {
    if (!inherited || definitionRefusal(start)) return { start };
    const entries = await this.core.runs.entries(childId(inherited.from, id));
    const later = entries.findIndex(({ at }) => at >= inherited.asOf);
    // Whatever the clocks say, it has asked all that its parent has heard.
    const heard = dialogue ? entriesThrough(entries, dialogue.seq).length : 0;
    const shared = later < 0 ? entries : entries.slice(0, Math.max(later, heard));
    return { start, from: continuing(start, shared, inherited.asOf) };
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
    return this.core.transcripts.before(whole);
  }
}

function inputOf(
  { start: { type, input }, ref: pinned }: Run,
  ref = pinned,
  variables: JsonObject = {},
): JsonObject {
  const keys = descriptorOf(type).inputKeys;
  const varied =
    keys.variables === undefined
      ? variables
      : { [keys.variables]: { ...(input[keys.variables] as JsonObject), ...variables } };
  const named =
    ref === undefined ? {} : { [keys.ref]: ref, ...(keys.inline && { [keys.inline]: undefined }) };
  return { ...input, ...varied, ...named };
}

/** A fork has a fresh deadline, and is bound by the rest of its grant. */
function lasting(grant: Grant | undefined): Grant | undefined {
  if (!grant) return undefined;
  const { maxTokens, maxCost, maxTurns, gates, tools, vouched } = grant;
  return { maxTokens, maxCost, maxTurns, gates, tools, vouched };
}

/** An entry that ended the run is left out. Its input is decided again, if that is safe. */
function continuing(start: Start, shared: readonly Entry[], asOf = shared.at(-1)?.at ?? 0): ForkPlan['from'] {
  const last = shared.at(-1);
  const ending = last?.events.some(isEnding) ? (last.input as Input) : undefined;
  const kept = ending ? shared.slice(0, -1) : shared;
  const prefix = kept.slice(
    Math.max(
      kept.findLastIndex(({ snapshot }) => snapshot),
      0,
    ),
  );
  if (prefix.length === 0) return undefined;

  const { redo: cause, admission } =
    ending?.type === 'fork' ? ending : { redo: ending, admission: undefined };
  const redo = cause && canRedo(cause) ? cause : undefined;
  return { prefix, input: { type: 'fork', start, asOf, admission, prelude: [], redo } };
}

/** A cancel or a timeout would only end the fork too, and an approval is good for the run that it was given to. */
function canRedo(input: Input): boolean {
  if (input.type === 'decide') return input.verdict !== 'approved';
  return ['settle', 'signal', 'command'].includes(input.type);
}

function entriesThrough(entries: readonly Entry[], seq: number): readonly Entry[] {
  let events = entries[0]?.snapshot?.seq ?? 0;
  return entries.slice(0, entries.findIndex((entry) => (events += entry.events.length) >= seq) + 1);
}
