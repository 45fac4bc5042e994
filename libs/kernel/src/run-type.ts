import type { JsonObject } from './json.ts';

export const RUN_TYPES = ['agent:run', 'ai:generate', 'workflow:run', 'process:start', 'case:start'] as const;
export type RunType = (typeof RUN_TYPES)[number];

interface InputKeys {
  /** Names the definition. */
  readonly ref: string;
  /** Holds a definition in its place. */
  readonly inline?: string;
  /** Holds the values that the run starts with. An agent's are the inputs themselves. */
  readonly variables?: string;
}

export const RUN_INPUTS: Readonly<Record<RunType, InputKeys>> = {
  'agent:run': { ref: 'agentRef' },
  'ai:generate': { ref: 'agentRef' },
  'workflow:run': { ref: 'workflowRef', inline: 'workflow', variables: 'board' },
  'process:start': { ref: 'processRef', variables: 'variables' },
  'case:start': { ref: 'caseRef', variables: 'variables' },
};

export function isAgentRun(type: RunType): type is 'agent:run' | 'ai:generate' {
  return RUN_INPUTS[type].ref === 'agentRef';
}

export interface AgentInput extends JsonObject {
  readonly agentRef: string;
  readonly prompt: string;
}

export interface ProcessInput extends JsonObject {
  readonly processRef: string;
  /** Another process of the same file. One that the file calls can be started only by that call. */
  readonly processId?: string;
  readonly variables?: JsonObject;
}

/** It has either a `workflowRef` or a `workflow`. */
export interface WorkflowInput extends JsonObject {
  readonly workflowRef?: string;
  readonly workflow?: JsonObject;
  readonly board?: JsonObject;
  readonly maxSteps?: number;
  readonly maxTokens?: number;
  readonly deadlineSeconds?: number;
  /** The checkpoint to go on from, as `server:key` or `server:key@seq`. */
  readonly resume?: string;
  /** Resumes even though the checkpoint was taken from another graph. */
  readonly resumeForce?: boolean;
}

export interface CaseInput extends JsonObject {
  readonly caseRef: string;
  readonly variables?: JsonObject;
}
