import { createHash } from 'node:crypto';
import { targetOf } from '@pawl/agent';
import { agentReader } from '@pawl/agent-descriptor';
import { invalidDefinition, requireDefinition, type Admit, type Catalogue } from '@pawl/descriptor';
import { covers, grantOf, isFromAdmin, PawlError, type Start, type WorkflowInput } from '@pawl/kernel';
import { checkGraph, setUpWorkflow, type Graph } from '@pawl/workflow';
import canonical from 'safe-stable-stringify';
import { workflowReader } from './reader.ts';

export const admitWorkflow: Admit = (start, catalogue) => {
  const input = start.input as WorkflowInput;
  const { agentRef, inlineTools = [] } = catalogue.settings.workflows ?? {};
  const { ref, graph } = graphOf(input, catalogue);
  const trusted = isTrusted(start);

  // A checkpoint holds another run's board.
  if (
    input.resume !== undefined &&
    !trusted &&
    !covers(inlineTools, input.resume.replace(/:.*/s, ':state.get'))
  ) {
    throw new PawlError(
      'FORBIDDEN',
      'Only an admin may resume a checkpoint, unless its server is in workflows.inlineTools.',
    );
  }
  const ready = setUpWorkflow(graph, {
    input,
    agentRef,
    hash: createHash('sha256').update(canonical(graph)).digest('hex'),
    allowed: grantOf(start)?.tools ?? (ref !== undefined || trusted ? undefined : inlineTools),
    gates: grantOf(start)?.gates,
    capabilities: catalogue.tools.capabilities,
    modelOf(agent) {
      const parsed = catalogue.find(agentReader, agent)?.parsed;
      return parsed?.ok ? targetOf(parsed.spec) : undefined;
    },
    capsOf(agent) {
      const parsed = catalogue.find(agentReader, agent)?.parsed;
      if (!parsed?.ok) return undefined;
      return { maxTokens: parsed.spec.maxTotalTokens || undefined, maxCost: parsed.spec.maxCost };
    },
    ownerOf: (uri) => catalogue.tools.ownerOf(uri),
  });
  return { ref, ...ready };
};

function graphOf(
  { workflowRef, workflow }: WorkflowInput,
  catalogue: Catalogue,
): { ref?: string; graph: Graph } {
  if (workflow && workflowRef === undefined) {
    const checked = checkGraph(workflow);
    if (checked.ok) return checked;
    throw new PawlError('INVALID_DEFINITION', checked.issues.map(({ message }) => message).join('\n'));
  }
  if (workflow || workflowRef === undefined)
    throw new PawlError('INVALID_INPUT', 'Give either a workflowRef or a workflow.');

  const { ref, parsed } = requireDefinition(catalogue, workflowReader, workflowRef);
  if (!parsed.ok) throw invalidDefinition(ref, parsed.problems);
  return { ref, graph: parsed.graph };
}

/** Whether an admin stands behind the start. A child's graph may have come from anywhere. */
function isTrusted(start: Start): boolean {
  const grant = grantOf(start);
  return grant ? grant.vouched === true : isFromAdmin(start);
}
