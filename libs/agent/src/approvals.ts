import { gateTask, sentBack } from '@pawl/capability';
import {
  cut,
  type Approval,
  type Decision,
  type EffectEvent,
  type Gate,
  type JsonObject,
  type Moment,
  type TaskEffect,
} from '@pawl/kernel';
import type { Decided } from './events.ts';
import { gateAfter, gateBefore } from './gates.ts';
import { toolsOf, wholeSchema } from './governed.ts';
import { definedGraph } from './planning/graphs.ts';
import { nextGateId, openGateId, reviewId, type Call, type Loop } from './state.ts';

/** How much of the prompt, and of the model's words, a task repeats. */
const EXCERPT_CHARS = 2000;

/** The task for the next gate that has yet to approve the call. */
export function hold(loop: Loop, call: Call, now: Moment): EffectEvent | undefined {
  const gate = gateBefore(loop, call, now);
  return gate && task(nextGateId(call), gate, approval(loop, call, 'before'), now);
}

/** In `after` mode, the task for the last gated call that ran in the turn. */
export function review(loop: Loop, now: Moment): EffectEvent | undefined {
  if (loop.reviewed) return undefined;
  for (const call of loop.calls.toReversed()) {
    const gate = call.dispatched && gateAfter(loop, call, now);
    if (gate) return task(reviewId(loop.turn), gate, approval(loop, call, 'after'), now);
  }
  return undefined;
}

/** The call does not run, and the model hears why. */
export function sendBack(loop: Loop, task: TaskEffect, decision: Decision): Decided {
  return loop.calls
    .filter((call) => openGateId(call) === task.id)
    .map(({ id, tool }) => ({ type: 'agent.refused', data: { id, tool, error: sentBack(decision) } }));
}

function task(id: string, gate: Gate, question: Approval, now: Moment): EffectEvent {
  return { type: 'task.opened', data: { id, ...gateTask(gate, question, now.at) } };
}

function approval(loop: Loop, call: Call, mode: Approval['mode']): Approval {
  const { setup, messages, said } = loop;
  const { tool, args, outcome } = call;
  const prompt = messages[0]?.role === 'user' ? messages[0].text : '';
  const offered = toolsOf(loop).find(({ name }) => name === (call.item ?? tool));
  return {
    kind: 'approval',
    mode,
    call: { tool, args, ...(outcome && 'error' in outcome ? { error: outcome.error } : outcome) },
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
