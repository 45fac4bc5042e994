import { gateTask } from '@pawl/calls';
import {
  cut,
  rejectionFailure,
  sentBackFailure,
  type Approval,
  type Decision,
  type EffectEvent,
  type Failure,
  type Gate,
  type JsonObject,
  type DecisionContext,
  type ReviewedCall,
  type TaskEffect,
} from '@pawl/kernel';
import { schemaToCheck } from '@pawl/schema';
import type { Decided } from './events.ts';
import { gateAfter, gateBefore } from './gates.ts';
import { toolsOf, wholeSchema } from './case-mode.ts';
import { definedGraph } from './planning/graphs.ts';
import { nextGateId, openGateId, reviewId, type Call, type Loop } from './state.ts';

/** How much of the prompt, and of the model's words, a task repeats. */
const EXCERPT_CHARS = 2000;

/** The task for the next gate that has yet to approve the call. */
export function openGateTask(loop: Loop, call: Call, now: DecisionContext): EffectEvent | undefined {
  const gate = gateBefore(loop, call, now);
  return gate && taskEvent(nextGateId(call), gate, approvalQuestion(loop, call, 'before'), now);
}

/** In `after` mode, the one task for all the gated calls that ran in the turn. */
export function openReviewTask(loop: Loop, now: DecisionContext): EffectEvent | undefined {
  if (loop.reviewed) return undefined;
  const gated = loop.calls.filter((call) => call.dispatched && gateAfter(loop, call, now));
  const last = gated.at(-1);
  const gate = last && gateAfter(loop, last, now);
  if (!gate) return undefined;
  const calls = gated.length > 1 ? gated.map(reviewedCall) : undefined;
  return taskEvent(reviewId(loop.turn), gate, { ...approvalQuestion(loop, last, 'after'), calls }, now);
}

/** What follows from a verdict on a gate's task, or from its expiry. */
export function handleVerdict(loop: Loop, task: TaskEffect, decision: Decision | undefined): Decided {
  if (decision?.verdict === 'revised') return refuseHeldCall(loop, task, sentBackFailure(decision));
  if (decision && decision.verdict !== 'rejected') return [];

  const error = rejectionFailure(task, decision);
  if (!decision || loop.setup.spec.onReject !== 'continue') return [{ type: 'run.failed', data: { error } }];
  if (task.id !== reviewId(loop.turn))
    return refuseHeldCall(loop, task, { ...error, message: `The call did not run. ${error.message}` });
  // The reviewer's words are given as JSON, so that they are not taken for the user's.
  const text = `[Your last calls did run, and were rejected afterwards: ${JSON.stringify(error)}]`;
  return [{ type: 'agent.rejected', data: { text } }];
}

function refuseHeldCall(loop: Loop, task: TaskEffect, error: Failure): Decided {
  return loop.calls
    .filter((call) => openGateId(call) === task.id)
    .map(({ id, tool }) => ({ type: 'agent.refused', data: { id, tool, error } }));
}

function taskEvent(id: string, gate: Gate, question: Approval, now: DecisionContext): EffectEvent {
  return { type: 'task.opened', data: { id, ...gateTask(gate, question, now.at) } };
}

function approvalQuestion(loop: Loop, call: Call, mode: Approval['mode']): Approval {
  const { setup, messages, said } = loop;
  const prompt = messages[0]?.role === 'user' ? messages[0].text : '';
  const offered = toolsOf(loop).find(({ name }) => name === (call.item ?? call.tool));
  return {
    kind: 'approval',
    mode,
    call: reviewedCall(call),
    schema: wholeSchema(loop, call) ?? (offered ? schemaToCheck(offered) : {}),
    payload: {
      agent: setup.spec.name,
      description: offered && cut(offered.description, EXCERPT_CHARS),
      prompt: cut(prompt, EXCERPT_CHARS),
      text: cut(said, EXCERPT_CHARS),
      onReject: setup.spec.onReject,
      workflow: definedGraph(loop, call) as JsonObject | undefined,
    },
  };
}

function reviewedCall({ tool, args, outcome }: Call): ReviewedCall {
  return { tool, args, ...(outcome && 'error' in outcome ? { error: outcome.error } : outcome) };
}
