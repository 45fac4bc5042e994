import type { Capability } from '@pawl/kernel';
import { PROMPT, RUN_CAPABILITIES, WORKFLOW_INPUTS } from './children.ts';

const WORKFLOW_ID = { type: 'string', description: 'What workflow:define returned in this run.' };
const HANDLE = { type: 'string', description: 'What a spawn, or a detached workflow, returned in this run.' };

function tool<Name extends string>(
  name: Name,
  description: string,
  properties: Capability['schema'],
  required: string[] = [],
): Capability & { name: Name } {
  return { name, description, schema: { type: 'object', properties, required, additionalProperties: false } };
}

/** The tools with which an agent plans. Its own machine serves them. */
const PLANNING_CAPABILITIES = [
  tool(
    'workflow:define',
    'Checks and keeps a workflow graph, and returns its workflow_id. Nothing runs yet.',
    { workflow: { type: 'object', description: 'The graph.' } },
    ['workflow'],
  ),
  tool(
    'workflow:run',
    'Runs a workflow graph to its end, and returns its status and result. Give one of workflow_id, workflowRef and workflow.',
    {
      workflow_id: WORKFLOW_ID,
      ...WORKFLOW_INPUTS,
      detach: { type: 'boolean', description: 'Returns a handle for subagent:await at once.' },
    },
  ),
  tool(
    'workflow:patch',
    'Adds nodes and edges to a defined graph, for its later runs. It cannot replace or remove any.',
    {
      workflow_id: WORKFLOW_ID,
      patch: {
        type: 'object',
        description: '{"add_nodes"?: {id: node}, "add_edges"?: [{"from": id, "label": label, "to": id}]}',
      },
    },
    ['workflow_id', 'patch'],
  ),
  tool(
    'subagent:spawn',
    'Starts a child that works beside you, and returns its handle at once. With an instruction, it is a copy of you that sees nothing of this conversation. With a workflow, it runs that graph. A child that is still running when you give your final answer is cancelled.',
    { instruction: PROMPT, workflow: WORKFLOW_INPUTS.workflow, board: WORKFLOW_INPUTS.board },
  ),
  tool('subagent:await', 'Waits for a child to end, and returns its result.', { handle: HANDLE }, ['handle']),
  tool(
    'subagent:status',
    'Says at once whether a child is running, has completed or has failed.',
    { handle: HANDLE },
    ['handle'],
  ),
] as const;

export type PlanningTool = (typeof PLANNING_CAPABILITIES)[number]['name'];

export function isPlanningTool(tool: string): tool is PlanningTool {
  return PLANNING_CAPABILITIES.some(({ name }) => name === tool);
}

/** Pawl's own tools, as an agent is offered them. */
export const OWN_CAPABILITIES: readonly Capability[] = [
  ...RUN_CAPABILITIES.filter(({ name }) => !isPlanningTool(name)),
  ...PLANNING_CAPABILITIES,
];
