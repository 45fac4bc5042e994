import {
  findPending,
  isQueued,
  namespaceOf,
  type ClaimCallInput,
  type Failure,
  type Pending,
  type Run,
  type SettleInput,
} from '@pawl/kernel';
import { attemptKey, EXTERNAL_CLAIMANT, type BaseCore } from '@pawl/runtime';

/** Applies results so that an external worker, which reads no journal, is not asked to make a call twice. */
export class ExternalResults {
  constructor(private readonly core: Pick<BaseCore, 'broker' | 'runs' | 'registry'>) {}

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

  /** A result that comes a second time finds no effect to name its tool, so its job may be in any external queue. */
  private async externalNamespacesOf(effect: Pending | undefined): Promise<string[]> {
    const { registry } = this.core;
    if (!effect) return registry.externalNamespaces();
    const tool = effect.kind === 'tool' && (await registry.findExternalTool(effect.tool));
    return tool ? [namespaceOf(tool.name)] : [];
  }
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
