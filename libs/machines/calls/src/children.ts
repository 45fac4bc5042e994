import type { Capability, JsonObject, RunType } from '@pawl/kernel';

export const PROMPT = {
  type: 'string',
  pattern: '\\S',
  description: 'The task, with all that is needed to do it.',
};

export const START_SCHEMA = {
  type: 'object',
  properties: {
    // No `@version`: a model could otherwise pick one from before a gate was added.
    agentRef: { type: 'string', pattern: '^[^@]+$', description: 'The name of the agent.' },
    prompt: PROMPT,
  },
  required: ['agentRef', 'prompt'],
};

export const WORKFLOW_INPUTS = {
  workflowRef: { type: 'string', pattern: '^[^@]+$', description: 'The name of a published workflow.' },
  workflow: { type: 'object', description: 'A graph to run.' },
  board: { type: 'object', description: 'The values that the blackboard starts with.' },
  maxSteps: { type: 'integer', minimum: 1 },
  maxTokens: { type: 'integer', minimum: 1 },
  deadlineSeconds: { type: 'number', exclusiveMinimum: 0 },
};

/** The capabilities that Pawl serves itself, each as a child run. */
export const RUN_CAPABILITIES: readonly (Capability & { name: RunType })[] = [
  { name: 'agent:run', description: 'Runs another agent to its answer.', schema: START_SCHEMA },
  {
    name: 'ai:generate',
    description: 'Asks an agent for one completion, without tools.',
    schema: START_SCHEMA,
  },
  {
    name: 'workflow:run',
    description: 'Runs a workflow graph to its end, and returns its status and result.',
    schema: {
      type: 'object',
      properties: WORKFLOW_INPUTS,
      additionalProperties: false,
    },
  },
];

export function subAgentCapability(ref: string, description: string | undefined): Capability {
  return {
    name: `agent:${ref}`,
    description: description ?? `Hands a task to the agent ${ref} and returns its answer.`,
    schema: { type: 'object', properties: { prompt: PROMPT }, required: ['prompt'] },
  };
}

export function subAgentOf(tool: string): string | undefined {
  return /^agent:(?!run$)(.+)$/.exec(tool)?.[1];
}

/** The child run that a call starts, or nothing when a tool worker serves it. */
export function childFor(tool: string, args: JsonObject): { type: RunType; input: JsonObject } | undefined {
  const agentRef = subAgentOf(tool);
  if (agentRef !== undefined) return { type: 'agent:run', input: { agentRef, prompt: args.prompt } };
  const type = RUN_CAPABILITIES.find(({ name }) => name === tool)?.name;
  return type && { type, input: args };
}
