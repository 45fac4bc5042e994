import {
  cut,
  findPending,
  isOwnTool,
  isQueued,
  LIMITS,
  namespaceOf,
  type ClaimCallInput,
  type Failure,
  type Outcome,
  type Pending,
  type Run,
  type SettleInput,
} from '@pawl/kernel';
import {
  decodeReducerJob,
  LimitedValues,
  PastLimit,
  targetOfReducerJob,
  type ReducerJob,
} from '@pawl/protocol';
import { attemptKey, EXTERNAL_CLAIMANT, type BaseCore } from '@pawl/runtime';

/** Holds an external worker's results to the limits, and applies them so that it is not asked to make a call twice. */
export class ExternalResults {
  private readonly limitedValues: LimitedValues;

  constructor(private readonly core: Pick<BaseCore, 'store' | 'broker' | 'values' | 'runs' | 'registry'>) {
    this.limitedValues = new LimitedValues(core.store.blobs);
  }

  /** Decodes any job. An external worker's result that is past the limits becomes a failure of its call. */
  async decode(body: Uint8Array): Promise<ReducerJob> {
    const { type, runId = '', effectId = '', attempt = 0 } = targetOfReducerJob(body) ?? {};
    if (type !== 'settle' || !(await this.mayBeExternal(runId, effectId)))
      return decodeReducerJob(this.core.values, body);
    try {
      const { input, ...job } = await decodeReducerJob(this.limitedValues, body);
      return {
        ...job,
        input: input.type === 'settle' ? { ...input, outcome: withShortError(input.outcome) } : input,
      };
    } catch (error) {
      if (!(error instanceof PastLimit)) throw error;
      const message = `The tool ran, but its result cannot be used: it ${error.message}.`;
      const outcome = { ok: false, error: { code: 'TOOL_INVALID_RESULT', message } } as const;
      return { runId, input: { type: 'settle', effectId, attempt, outcome } };
    }
  }

  /**
   * Takes any result. An external worker knows that a call is done only while its result is queued, so the call's
   * job is removed here, before the job of the result is acknowledged.
   */
  async apply(runId: string, reported: SettleInput): Promise<void> {
    const { runs, broker } = this.core;
    const input = await this.enforceRepeatability(runId, reported);
    const { before } = await runs.apply(runId, input);

    const namespaces = await this.externalNamespacesOf(before && findPending(before, input.effectId));
    const key = attemptKey({ runId, ...input });
    if (namespaces.length > 0)
      await broker?.dispatch(namespaces.map((name) => ({ kind: 'recall', queue: `tool.${name}`, key })));
  }

  /** Makes a failed call follow what is registered for its tool, whether or not its worker knows of that. */
  private async enforceRepeatability(runId: string, input: SettleInput): Promise<SettleInput> {
    const { runs, registry } = this.core;
    const { effectId, attempt, outcome } = input;
    if (outcome.ok || !outcome.retry || outcome.safeToRepeat) return input;
    const run = await runs.load(runId);
    const call = run && findPending(run, effectId);
    if (call?.kind !== 'tool' || call.claimedBy !== undefined) return input;

    const repeatable = (await registry.findExternalTool(call.tool))?.repeatable;
    if (repeatable) return { ...input, outcome: { ...outcome, safeToRepeat: true } };
    // A claimed call that fails in this way goes to a person.
    if (repeatable === false)
      await runs.apply(runId, { type: 'claim-call', effectId, attempt, by: EXTERNAL_CLAIMANT });
    return input;
  }

  /** An effect never changes its tool, so a run that this process remembers need not be read. */
  private async mayBeExternal(runId: string, effectId: string): Promise<boolean> {
    const { runs } = this.core;
    const effectIn = (run: Run | undefined): Pending | undefined => run && findPending(run, effectId);
    const effect = effectIn(runs.peek(runId)) ?? effectIn(await runs.load(runId));
    return (await this.externalNamespacesOf(effect)).length > 0;
  }

  /** A result that comes a second time finds no effect to name its tool, so its job may be in any external queue. */
  private async externalNamespacesOf(effect: Pending | undefined): Promise<string[]> {
    const { registry } = this.core;
    if (!effect) return registry.externalNamespaces();
    if (effect.kind !== 'tool' || isOwnTool(effect.tool)) return [];
    const namespace = namespaceOf(effect.tool);
    if (await registry.findExternalTool(effect.tool)) return [namespace];
    if (registry.isServedByPawl(namespace)) return [];
    // The tool may have been taken out of its namespace since the call was sent.
    return (await registry.externalNamespaces()).filter((each) => each === namespace);
  }
}

function withShortError(outcome: Outcome<unknown>): Outcome<unknown> {
  if (outcome.ok) return outcome;
  const short = (text: string): string => cut(text, LIMITS.errorChars);
  const { code, message, reason } = outcome.error;
  return {
    ...outcome,
    error: { code: short(code), message: short(message), reason: reason && short(reason) },
  };
}

/** Why the claimant may not make the call, given the run as it is after the claim. Its receipt carries this. */
export function claimRefusal(run: Run | undefined, claim: ClaimCallInput): Failure | undefined {
  const call = run && findPending(run, claim.effectId);
  if (call?.attempt === claim.attempt && call.claimedBy === claim.by && isQueued(call)) return undefined;
  return {
    code: 'CLAIM_REFUSED',
    message: 'Do not make this call: its run no longer waits for it, or it may have been made already.',
  };
}
