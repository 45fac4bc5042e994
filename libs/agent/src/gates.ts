import {
  covers,
  cut,
  grantOf,
  sameJson,
  type Approval,
  type Decision,
  type EffectEvent,
  type Gate,
  type Moment,
  type TaskEffect,
} from '@pawl/kernel';
import { childFor } from './delegation.ts';
import { fail, type Decided } from './events.ts';
import { parseRef } from './spec/index.ts';
import { gateId, reviewId, type Call, type Loop } from './state.ts';

/** How much of the prompt, and of the model's words, a task repeats. */
const EXCERPT_CHARS = 2000;

function ownGate({ setup: { spec } }: Loop): Gate {
  return {
    tools: spec.approvalNamespaces,
    groups: spec.approvers,
    timeoutSeconds: spec.approvalTimeoutSeconds,
  };
}

/** A gate on `agent:x` holds for every way to start x: at any version, and through `agent:run`. */
function guards({ tools }: Gate, { tool, args }: Call): boolean {
  const agentRef = childFor(tool, args)?.input.agentRef;
  const name = typeof agentRef === 'string' ? parseRef(agentRef)?.name : undefined;
  return covers(tools, tool) || (name !== undefined && tools.includes(`agent:${name}`));
}

/** Whether a person will see the call, before it runs or after. */
export function isGated(loop: Loop, call: Call, now: Moment): boolean {
  return [ownGate(loop), ...standingGates(loop, now)].some((gate) => guards(gate, call));
}

/** The `before` gates that bind this run and its descendants, outermost first. */
export function standingGates(loop: Loop, now: Moment): readonly Gate[] {
  const inherited = grantOf(now.run.start)?.gates ?? [];
  const { approvalMode, approvalNamespaces } = loop.setup.spec;
  return approvalMode === 'before' && approvalNamespaces.length > 0
    ? [...inherited, ownGate(loop)]
    : inherited;
}

/** The gates that must each approve a call before it runs. The same people are asked only once. */
function gatesBefore(loop: Loop, call: Call, now: Moment): Gate[] {
  const sameGroups = (a: Gate, b: Gate): boolean => sameJson(a.groups.toSorted(), b.groups.toSorted());
  return standingGates(loop, now)
    .filter((gate) => guards(gate, call))
    .filter((gate, index, gates) => gates.findIndex((other) => sameGroups(gate, other)) === index);
}

/** The task for the next gate that has yet to approve the call. */
export function hold(loop: Loop, call: Call, now: Moment): EffectEvent | undefined {
  const gate = gatesBefore(loop, call, now)[call.approvals];
  return gate && task(gateId(call), gate, approval(loop, call, 'before'), now);
}

/** In `after` mode, the task for the last gated call that ran in the turn. */
export function review(loop: Loop, now: Moment): EffectEvent | undefined {
  if (loop.setup.spec.approvalMode !== 'after' || loop.reviewed) return undefined;
  const gate = ownGate(loop);
  const call = loop.calls.findLast((each) => each.dispatched && guards(gate, each));
  return call && task(reviewId(loop.turn), gate, approval(loop, call, 'after'), now);
}

/** Ends the run for a task that was rejected or, with no decision, expired. */
export function unapproved({ question, groups }: TaskEffect, decision: Decision | undefined): Decided {
  const { tool } = question.call;
  if (!decision) {
    return fail(
      'AGENT_APPROVAL_TIMEOUT',
      `Nobody in ${groups.join(', ')} decided the call to ${tool} in time.`,
    );
  }
  const why = decision.comment ? `: ${decision.comment}` : '.';
  return fail('AGENT_REJECTED', `${decision.by} rejected the call to ${tool}${why}`);
}

function task(id: string, { groups, timeoutSeconds }: Gate, question: Approval, now: Moment): EffectEvent {
  const expiresAt = timeoutSeconds > 0 ? now.at + Math.ceil(timeoutSeconds * 1000) : undefined;
  return { type: 'task.opened', data: { id, groups, expiresAt, question } };
}

function approval(
  { setup, messages, said }: Loop,
  { tool, args, outcome }: Call,
  mode: Approval['mode'],
): Approval {
  const prompt = messages[0]?.role === 'user' ? messages[0].text : '';
  return {
    kind: 'approval',
    mode,
    call: { tool, args, ...outcome },
    schema: setup.tools.find(({ name }) => name === tool)?.schema ?? {},
    payload: { agent: setup.spec.name, prompt: cut(prompt, EXCERPT_CHARS), text: cut(said, EXCERPT_CHARS) },
  };
}
