import { cut, LIMITS, namespaceOf, queueOf, type Fault, type Pending, type ToolEffect } from '@pawl/kernel';
import type { Broker } from '@pawl/ports';
import type { ReducerJob } from '@pawl/protocol';
import { validate } from '@pawl/schema';
import type { ExternalTool, Registry } from '../definitions/registry.ts';
import { attemptKey, type Attempt } from '../jobs/jobs.ts';

/** Either the job goes out with the terms of its call, or the run gets an input in its place. */
export type DispatchPlan =
  | { readonly mustNotRepeat?: true; readonly timeoutSeconds?: number }
  | { readonly input: ReducerJob['input'] };

/** The claimant that the journal shows when Pawl claims a call on behalf of a worker that did not. */
export const EXTERNAL_CLAIMANT = 'external worker';

/** Does for an external worker, before it gets a job, what Pawl's own workers do before they make a call. */
export class ExternalDispatch {
  constructor(
    private readonly registry: Registry,
    private readonly ports: { readonly broker?: Pick<Broker, 'queues'> },
  ) {}

  /** Gives nothing for a call that Pawl's own workers make. */
  async plan(
    call: Pending<ToolEffect>,
    { runId, effectId, attempt }: Attempt,
  ): Promise<DispatchPlan | undefined> {
    const tool = await this.registry.findExternalTool(call.tool);
    if (!tool) return this.registry.isServedByPawl(namespaceOf(call.tool)) ? undefined : {};

    // A job that is in its queue was checked against an earlier schema, and its call may be under way.
    const outcome = checkArguments(tool, call);
    if (
      outcome &&
      !(await this.ports.broker?.queues.holds(queueOf(call), attemptKey({ runId, effectId, attempt })))
    )
      return { input: { type: 'settle', effectId, attempt, outcome } };

    const { timeoutSeconds } = tool;
    if (tool.repeatable ?? call.gatedBy === undefined) return { timeoutSeconds };
    // The run that this one was forked from may have made the call, so a claim asks a person about it.
    if (call.inherited) return { input: { type: 'claim-call', effectId, attempt, by: EXTERNAL_CLAIMANT } };
    return { mustNotRepeat: true, timeoutSeconds };
  }
}

function checkArguments({ name, schema }: ExternalTool, { args }: ToolEffect): Fault | undefined {
  const problems = validate(schema, args);
  if (problems.length === 0) return undefined;
  const message = cut(`Invalid arguments for ${name}: ${problems.join('; ')}`, LIMITS.errorChars);
  return { ok: false, error: { code: 'TOOL_INVALID_ARGUMENTS', message: message.toWellFormed() } };
}
