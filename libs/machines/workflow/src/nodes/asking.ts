import {
  extractFiles,
  LIMITS,
  modelsOf,
  NO_USAGE,
  own,
  totalTokens,
  PawlError,
  userMessage,
  type JsonObject,
  type Message,
  type ModelCall,
  type ModelTarget,
  type Prompt,
} from '@pawl/kernel';
import { pick } from '../board/template.ts';
import type { WorkflowSetup } from '../setup.ts';
import { boardOf, type Flow, type Frame } from '../state.ts';
import type { Visit } from '../visit.ts';
import type { Question } from './kind.ts';

/** The node's own agent, or else the configured one. Throws `AGENT_SPEC_ERROR`. */
export function agentOf(
  { agentRef: configured, models }: WorkflowSetup,
  agentRef = configured,
): { agentRef: string; target: ModelTarget } {
  if (agentRef === undefined) {
    throw new PawlError(
      'AGENT_SPEC_ERROR',
      'The node has no model. Set workflows.agentRef in pawl.yaml, or its own agentRef.',
    );
  }
  const target = own(models, agentRef);
  if (!target)
    throw new PawlError('AGENT_SPEC_ERROR', `No valid agent ${JSON.stringify(agentRef)} is published.`);
  return { agentRef, target };
}

/** The values that a node reads. Throws `VALUE_TOO_LARGE`. */
export function readBy(visit: Visit, reads: readonly string[] | undefined): JsonObject {
  const values = pick(visit.board, reads);
  visit.weigh(values, 'What the node reads', LIMITS.valueBytes / 4);
  return values;
}

/** As JSON, a value cannot pass for the end of the data or for more of the task. Its files follow as parts. */
export function withValues(prompt: string, values: JsonObject): Prompt {
  if (Object.keys(values).length === 0) return prompt;
  const { value, files } = extractFiles(values);
  const text = `${prompt}\n\nThe data to work with, as JSON:\n${JSON.stringify(value)}`;
  return files.length === 0 ? text : [{ type: 'text', text }, ...files];
}

/** Makes one model call without tools. Throws once the visit has reached a cap of the model's spec. */
export function ask(visit: Visit, question: Question, exchanges: readonly Message[] = []): void {
  const { builder } = visit;
  const { agentRef, target } = agentOf(builder.state.setup, question.agentRef);
  assertWithinCaps(visit, agentRef);
  readBy(visit, question.reads);
  visit.wait({ on: 'model', exchanges, effects: [builder.request('model.requested', modelsOf(target))] });
}

function assertWithinCaps({ builder, frame: { usage = NO_USAGE } }: Visit, agentRef: string): void {
  const { maxTokens = Infinity, maxCost = Infinity } = own(builder.state.setup.caps ?? {}, agentRef) ?? {};
  const [tokens, cost] = [totalTokens(usage), usage.cost ?? 0];
  if (tokens >= maxTokens)
    throw new PawlError(
      'AGENT_TOKEN_BUDGET',
      `The node has used ${tokens} tokens, and ${agentRef} may use ${maxTokens}.`,
    );
  if (cost >= maxCost)
    throw new PawlError(
      'AGENT_COST_BUDGET',
      `The node has cost ${cost}, and ${agentRef} may cost ${maxCost}.`,
    );
}

/** The request is made from the board, which stands still while the frame waits. */
export function modelCallOf(
  flow: Flow,
  frame: Frame,
  { agentRef, system, prompt, reads }: Question,
): ModelCall {
  const question = userMessage(withValues(prompt, pick(boardOf(flow, frame), reads)));
  const exchanges = frame.doing?.on === 'model' ? frame.doing.exchanges : [];
  const { agentRef: ref, target } = agentOf(flow.setup, agentRef);
  return {
    request: { target, system, tools: [], messages: [question, ...exchanges] },
    maxCost: own(flow.setup.caps ?? {}, ref)?.maxCost,
  };
}
