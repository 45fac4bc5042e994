import { guards, nextGate, type GatedCall } from '@pawl/calls';
import { grantOf, sameGate, type Gate, type DecisionContext, type Panel } from '@pawl/kernel';
import { gateOf } from './spec/spec.ts';
import type { Call, Loop } from './state.ts';

/** The spec's own gate, if it has one in this mode. */
export function ownGates({ setup: { spec } }: Loop, mode: 'before' | 'after'): Gate[] {
  const gate = spec.approvalMode === mode ? gateOf(spec) : undefined;
  return gate ? [gate] : [];
}

/** The gates that hold the calls of this run and its descendants, outermost first. */
export function standingGates(loop: Loop, now: DecisionContext): readonly Gate[] {
  const { currentGate = [] } = loop.setup;
  return (grantOf(now.run.start)?.gates ?? []).concat(currentGate, ownGates(loop, 'before'));
}

/**
 * The spec's `after` gate, unless the same gate already holds the call, as it does in a spawned copy of the agent.
 * Nobody reviews the turns of a descendant, so there this gate holds the call.
 */
export function reviewingGates(loop: Loop, now: DecisionContext): Gate[] {
  const standing = standingGates(loop, now);
  return ownGates(loop, 'after').filter((own) => !standing.some((gate) => sameGate(gate, own)));
}

export function everyGate(loop: Loop, now: DecisionContext): Gate[] {
  return [...standingGates(loop, now), ...reviewingGates(loop, now)];
}

/** The people of the outermost gate that covers the call, before it runs or after. */
export function panelOf(loop: Loop, call: Call, now: DecisionContext): Panel | undefined {
  const gate = everyGate(loop, now).find((each) => guards(each, gated(call, now)));
  return gate && { groups: gate.groups, required: gate.required };
}

export function gateBefore(loop: Loop, call: Call, now: DecisionContext): Gate | undefined {
  return nextGate(standingGates(loop, now), gated(call, now), call.cleared);
}

export function gateAfter(loop: Loop, call: Call, now: DecisionContext): Gate | undefined {
  const gates = reviewingGates(loop, now).concat(call.formerGate ?? []);
  return gates.find((gate) => guards(gate, gated(call, now)));
}

function gated({ tool, args, item }: Call, { run: { context } }: DecisionContext): GatedCall {
  return { tool, args, context, item };
}
