import { truthOf } from '@pawl/expression';
import { covers, grantOf, sameJson, type Gate, type Moment } from '@pawl/kernel';
import { childFor } from './delegation.ts';
import { parseRef } from './spec/index.ts';
import { hasGate } from './spec/spec.ts';
import type { Call, Loop, Panel } from './state.ts';

/** The spec's own gate, if it has one in this mode. */
function ownGates({ setup: { spec } }: Loop, mode: 'before' | 'after'): Gate[] {
  if (!hasGate(spec) || spec.approvalMode !== mode) return [];
  return [
    {
      tools: spec.approvalNamespaces,
      when: spec.approvalWhen,
      groups: spec.approvers,
      timeoutSeconds: spec.approvalTimeoutSeconds,
      required: spec.approvalsRequired,
      escalation: spec.escalation,
    },
  ];
}

/** The `before` gates that bind this run and its descendants, outermost first. */
export function standingGates(loop: Loop, now: Moment): readonly Gate[] {
  return [...(grantOf(now.run.start)?.gates ?? []), ...ownGates(loop, 'before')];
}

/** Whether a person will see the call, before it runs or after. */
export function isGated(loop: Loop, call: Call, now: Moment): boolean {
  return [...standingGates(loop, now), ...ownGates(loop, 'after')].some((gate) => guards(gate, call, now));
}

/** The next gate that has yet to approve the call. The same people are asked once, on the strictest terms. */
export function gateBefore(loop: Loop, call: Call, now: Moment): Gate | undefined {
  const open = standingGates(loop, now).filter(
    (gate) => !call.cleared.some((panel) => speaksFor(panel, gate)) && guards(gate, call, now),
  );
  return open.find((gate) => !open.some((other) => speaksFor(other, gate) && !speaksFor(gate, other)));
}

export function gateAfter(loop: Loop, call: Call, now: Moment): Gate | undefined {
  return ownGates(loop, 'after').find((gate) => guards(gate, call, now));
}

/** A gate on `agent:x` holds for every way to start x: at any version, and through `agent:run`. */
function guards({ tools, when }: Gate, { tool, args }: Call, { run: { context } }: Moment): boolean {
  const agentRef = childFor(tool, args)?.input.agentRef;
  const name = typeof agentRef === 'string' ? parseRef(agentRef)?.name : undefined;
  const named =
    tools.length === 0 || covers(tools, tool) || (name !== undefined && tools.includes(`agent:${name}`));
  return named && (when === undefined || truthOf(when, { tool, args, context }) !== false);
}

function speaksFor(a: Panel, b: Panel): boolean {
  return sameJson(a.groups.toSorted(), b.groups.toSorted()) && (a.required ?? 0) >= (b.required ?? 0);
}
