import type { Prompt } from './content.ts';
import type { JsonObject } from './json.ts';

/** Journals, subjects and the API use these names. Each belongs to the descriptor of one machine. */
export const RUN_TYPES = ['agent:run', 'ai:generate', 'workflow:run', 'process:start', 'case:start'] as const;
export type RunType = (typeof RUN_TYPES)[number];

export function isAgentRun(type: RunType): type is 'agent:run' | 'ai:generate' {
  return type === 'agent:run' || type === 'ai:generate';
}

export interface AgentInput extends JsonObject {
  readonly agentRef: string;
  readonly prompt: Prompt;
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
