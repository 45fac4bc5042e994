import { truthOf } from '@pawl/expressions';
import {
  covers,
  distinctGates,
  grantOf,
  isOwnTool,
  own,
  sameJson,
  schemaOfOnly,
  type Approval,
  type ChildEffect,
  type Gate,
  type JsonObject,
  type DecisionContext,
  type Panel,
  type Pending,
  type TaskEffect,
  type ToolEffect,
} from '@pawl/kernel';
import { childFor } from './children.ts';
import { parseRef } from './ref.ts';

/** A call as a gate's condition sees it. */
export interface GatedCall {
  readonly tool: string;
  readonly args: JsonObject;
  readonly context: JsonObject;
  /** The plan item by which it is made. A gate may name that instead of the tool. */
  readonly item?: string;
}

/**
 * A gate on `agent:x` holds for every way to start x: at any version, and through `agent:run`. Likewise, one on
 * `workflow:run` holds for a graph that is spawned.
 */
export function guards(gate: Gate, { tool, args, context, item = tool }: GatedCall): boolean {
  if (isOwnTool(tool)) return false;
  const { tools, when } = gate;
  const agentRef = childFor(tool, args)?.input.agentRef;
  const name = typeof agentRef === 'string' ? parseRef(agentRef)?.name : undefined;
  const spawnsGraph = tool === 'subagent:spawn' && args.workflow !== undefined;
  const named =
    mayGuard(gate, tool) ||
    mayGuard(gate, item) ||
    (spawnsGraph && covers(tools, 'workflow:run')) ||
    (name !== undefined && tools.includes(`agent:${name}`));
  return named && (when === undefined || truthOf(when, { tool, args, context }) !== false);
}

/** Whether some arguments could make the gate hold a call of this tool. */
export function mayGuard({ tools }: Gate, tool: string): boolean {
  return tools.length === 0 || covers(tools, tool);
}

/** The next gate that has yet to approve the call. The same people are asked once, on the strictest terms. */
export function nextGate(
  gates: readonly Gate[],
  call: GatedCall,
  cleared: readonly Panel[],
): Gate | undefined {
  const open = gates.filter((gate) => !cleared.some((panel) => speaksFor(panel, gate)) && guards(gate, call));
  return open.find((gate) => !open.some((other) => speaksFor(other, gate) && !speaksFor(gate, other)));
}

/** The task by which a gate asks its people. */
export function gateTask(gate: Gate, question: Approval, at: number): Omit<TaskEffect, 'kind' | 'id'> {
  const { groups, timeoutSeconds, required, escalation } = gate;
  const inSeconds = (seconds: number): number => at + Math.ceil(seconds * 1000);
  return {
    groups,
    expiresAt: timeoutSeconds > 0 ? inSeconds(timeoutSeconds) : undefined,
    required,
    escalation: escalation && { at: inSeconds(escalation.afterSeconds), groups: escalation.groups },
    question,
  };
}

/**
 * A machine's `nextApproval`, for one whose calls the kernel holds. `schemas` are those of the tools' arguments.
 * The input of a child run cannot be edited.
 */
export function nextApproval(
  call: Pending<ToolEffect | ChildEffect>,
  schemas: Readonly<Record<string, JsonObject>>,
  { at, run: { start, context } }: DecisionContext,
): Omit<TaskEffect, 'kind' | 'id'> | undefined {
  const [tool, args] = call.kind === 'tool' ? [call.tool, call.args] : [call.type, call.input];
  const gates = distinctGates(grantOf(start)?.gates, call.gates);
  const gate = nextGate(gates, { tool, args, context }, call.approvedBy ?? []);
  if (!gate) return undefined;
  const question: Approval = {
    kind: 'approval',
    mode: 'before',
    call: { tool, args },
    schema: call.kind === 'tool' ? (own(schemas, tool) ?? {}) : schemaOfOnly(args),
    payload: { text: 'An agent started the work that makes this call.' },
  };
  return gateTask(gate, question, at);
}

function speaksFor(a: Panel, b: Panel): boolean {
  return sameJson(a.groups.toSorted(), b.groups.toSorted()) && (a.required ?? 0) >= (b.required ?? 0);
}
