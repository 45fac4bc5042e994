import { gateTask } from '@pawl/calls';
import {
  cut,
  sentBackFailure,
  type Approval,
  type Decision,
  type EffectEvent,
  type Gate,
  type JsonObject,
  type DecisionContext,
  type ReviewedCall,
  type TaskEffect,
} from '@pawl/kernel';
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

/** The call does not run, and the model is given the approver's comment as its error. */
export function sendCallBack(loop: Loop, task: TaskEffect, decision: Decision): Decided {
  return loop.calls
    .filter((call) => openGateId(call) === task.id)
    .map(({ id, tool }) => ({ type: 'agent.refused', data: { id, tool, error: sentBackFailure(decision) } }));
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
    schema: wholeSchema(loop, call) ?? offered?.schema ?? {},
    payload: {
      agent: setup.spec.name,
      description: offered && cut(offered.description, EXCERPT_CHARS),
      prompt: cut(prompt, EXCERPT_CHARS),
      text: cut(said, EXCERPT_CHARS),
      workflow: definedGraph(loop, call) as JsonObject | undefined,
    },
  };
}

function reviewedCall({ tool, args, outcome }: Call): ReviewedCall {
  return { tool, args, ...(outcome && 'error' in outcome ? { error: outcome.error } : outcome) };
}
