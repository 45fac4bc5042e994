import { nextGate } from '@pawl/calls';
import { grantOf, own, type Failure, type JsonObject } from '@pawl/kernel';
import type { WorkflowDecisionBuilder } from '../decision-builder.ts';

/** Why the run cannot make this call to a checkpoint server, if it cannot. Nobody is asked to approve one. */
export function checkpointCallRefusal(
  { state, now }: WorkflowDecisionBuilder,
  tool: string,
  args: JsonObject,
): Failure | undefined {
  if (!own(state.setup.tools, tool))
    return { code: 'TOOL_UNRESOLVED', message: `No tool named ${tool} is registered.` };
  const { start, context } = now.run;
  return nextGate(grantOf(start)?.gates ?? [], { tool, args, context }, [])
    ? { code: 'TOOL_NOT_ALLOWED', message: `${tool} needs an approval, which a checkpoint cannot wait for.` }
    : undefined;
}
