import { childFor, isPlanningTool } from '@pawl/calls';
import {
  cut,
  grantOf,
  isOwnTool,
  LIMITS,
  type Failure,
  type ModelResponse,
  type DecisionContext,
  type ToolCall,
} from '@pawl/kernel';
import { schemaToCheck, validate, validateArguments } from '@pawl/schema';
import { RECALL } from './compaction/recall-tool.ts';
import type { Decided } from './events.ts';
import { panelOf } from './gates.ts';
import { allows, isGranted } from './offer.ts';
import type { Call, Loop } from './state.ts';

/** Refuses the calls of a turn that must not reach a tool or an approver. */
export function refuseInvalidCalls(loop: Loop, response: ModelResponse, now: DecisionContext): Decided {
  return loop.calls.flatMap((call, position): Decided => {
    const error = callRefusal(loop, call, response.calls[position], now);
    return error ? [{ type: 'agent.refused', data: { id: call.id, tool: call.tool, error } }] : [];
  });
}

function callRefusal(
  loop: Loop,
  call: Call,
  asked: ToolCall | undefined,
  now: DecisionContext,
): Failure | undefined {
  const { spec, tools } = loop.setup;
  const refuse = (code: string, message: string): Failure => ({
    code,
    message: cut(message, LIMITS.errorChars),
  });
  const invalid = (why: string): Failure =>
    refuse('TOOL_INVALID_ARGUMENTS', `${call.tool} did not run: ${why}`);

  if (loop.offer && (call.item !== undefined || !isOwnTool(call.tool))) {
    const offered = loop.offer.tools.find(({ name }) => name === call.item);
    if (!offered || !asked) return refuse('TOOL_NOT_ALLOWED', `The case does not offer ${call.tool} now.`);
    const problems = 'malformed' in asked ? [asked.malformed] : validate(offered.schema, asked.args);
    return problems.length > 0 ? invalid(problems.join('; ')) : undefined;
  }

  const tool = call.tool === RECALL.name ? RECALL : tools.find(({ name }) => name === call.tool);
  const isAllowed = isOwnTool(call.tool) ? tool !== undefined : allows(spec, call.tool);
  if (!isAllowed || !isGranted(grantOf(now.run.start), call.tool))
    return refuse('TOOL_NOT_ALLOWED', `This agent may not call ${call.tool}.`);
  if (!tool) return refuse('TOOL_UNRESOLVED', `No tool named ${call.tool} is registered.`);
  if (asked && 'malformed' in asked) return invalid(asked.malformed);

  // A connector checks its own arguments. These calls meet a person, or no connector at all.
  const checkedHere =
    panelOf(loop, call, now) !== undefined ||
    isOwnTool(call.tool) ||
    isPlanningTool(call.tool) ||
    childFor(call.tool, call.args) !== undefined;
  const problems = checkedHere ? validateArguments(schemaToCheck(tool), call.args) : [];
  return problems.length > 0 ? invalid(problems.join('; ')) : undefined;
}
