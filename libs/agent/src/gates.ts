import { guards, nextGate, type GatedCall } from '@pawl/capability';
import { grantOf, sameJson, type Gate, type Json, type Moment } from '@pawl/kernel';
import { hasGate } from './spec/spec.ts';
import type { Call, Loop } from './state.ts';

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

/** Those, and the spec's `after` gate. Nobody reviews a spawned child's turns, so there it holds the call. */
export function everyGate(loop: Loop, now: Moment): Gate[] {
  return [...standingGates(loop, now), ...reviewingGates(loop, now)];
}

/** A spawned copy of an agent inherits its own gate, which has then asked before the call. */
function reviewingGates(loop: Loop, now: Moment): Gate[] {
  const inherited = (grantOf(now.run.start)?.gates ?? []) as unknown as Json[];
  return ownGates(loop, 'after').filter(
    (own) => !inherited.some((gate) => sameJson(gate, own as unknown as Json)),
  );
}

/** Whether a person will see the call, before it runs or after. */
export function isGated(loop: Loop, call: Call, now: Moment): boolean {
  return everyGate(loop, now).some((gate) => guards(gate, gated(call, now)));
}

export function gateBefore(loop: Loop, call: Call, now: Moment): Gate | undefined {
  return nextGate(standingGates(loop, now), gated(call, now), call.cleared);
}

export function gateAfter(loop: Loop, call: Call, now: Moment): Gate | undefined {
  return reviewingGates(loop, now).find((gate) => guards(gate, gated(call, now)));
}

function gated({ tool, args, item }: Call, { run: { context } }: Moment): GatedCall {
  return { tool, args, context, item };
}
