import type { Offer } from '@pawl/calls';
import {
  armDeadline,
  isEnding,
  type Decision,
  type Machine,
  type MachineInput,
  type ModelCall,
  type ModelResponse,
  type DecisionContext,
} from '@pawl/kernel';
import { handleVerdict } from './approvals.ts';
import { callFailure, advanceCalls } from './calls.ts';
import { shownMessages } from './compaction/view.ts';
import { fail, type AgentEvent, type Decided } from './events.ts';
import { applyEvents, evolve } from './evolve.ts';
import { fork } from './fork.ts';
import { windDown } from './interrupt.ts';
import { narrowOffer, offerId, toolsOf, failOutsideCase } from './case-mode.ts';
import { nextTurn, timedOut } from './next-turn.ts';
import { handleResponse } from './respond.ts';
import type { AgentSetup } from './setup.ts';
import { targetOf } from './spec/spec.ts';
import { CONVERSATION, reviewId, type AgentState, type Loop } from './state.ts';

/** The reason/act loop, behind both `agent:run` and `ai:generate`. */
export const agent: Machine<AgentState, AgentEvent, AgentSetup> = {
  initial: { messages: [] },
  evolve,
  decide(state, input) {
    if (input.type === 'start')
      return failOutsideCase(input.setup, input) ?? start(state, input.setup, input);
    if (input.type === 'fork') {
      const loop = state as Loop;
      return (
        failOutsideCase(loop.setup, input) ??
        failOutsideCase(input.setup ?? loop.setup, input) ??
        fork(loop, input)
      );
    }
    if (input.type === 'interrupt') return windDown(state as Loop, input);
    return input.type === 'resume' ? resume(state as Loop, input) : [];
  },
  modelCall: (state) => modelCall(state as Loop),
  approvers: (state) => state.setup?.spec.approvers ?? [],
};

function start(state: AgentState, setup: AgentSetup, now: DecisionContext): Decided {
  const { name, maxDepth } = setup.spec;
  const { parent, conversationId } = now.run.start;
  if (parent && parent.depth > maxDepth) {
    return fail(
      'AGENT_DEPTH_EXCEEDED',
      `${name} was called at depth ${parent.depth}; its maxDepth is ${maxDepth}.`,
    );
  }

  const started = { type: 'agent.started', data: setup } as const;
  if (conversationId === undefined) return [started, ...begin(evolve(state, started) as Loop, now)];
  return [
    started,
    { type: 'resource.watched', data: { id: CONVERSATION, uri: `conversation:${conversationId}` } },
  ];
}

/** The deadline counts from here, so time spent behind other runs of a conversation is free. */
function begin(loop: Loop, now: DecisionContext): Decided {
  const armed = armDeadline(now, loop.setup.spec.deadlineSeconds);
  return [...armed, ...nextTurn(applyEvents(loop, armed), now)];
}

function resume(loop: Loop, input: MachineInput & { type: 'resume' }): Decided {
  const { effect, outcome } = input;
  switch (effect.kind) {
    case 'timer':
      return timedOut(loop);
    case 'task': {
      const decided = handleVerdict(loop, effect, outcome.ok ? (outcome.value as Decision) : undefined);
      return decided.some(isEnding)
        ? decided
        : [...decided, ...advanceCalls(applyEvents(loop, decided), input)];
    }
    case 'request':
    case 'tool':
    case 'child': {
      if (effect.id === offerId(loop.turn + 1)) return takeOffer(loop, input);
      const failure =
        outcome.ok || input.run.interruption ? undefined : callFailure(loop, effect, outcome.error);
      // A spawned child may end while the loop waits for its model, or for a review.
      const between =
        loop.counts.unfinished === 0 &&
        input.run.pending.some(({ kind, id }) => kind === 'model' || id === reviewId(loop.turn));
      return failure ?? (between ? [] : advanceCalls(loop, input));
    }
    case 'model':
    case 'watch':
      if (!outcome.ok) return [{ type: 'run.failed', data: { error: outcome.error } }];
      return effect.kind === 'model'
        ? handleResponse(loop, outcome.value as ModelResponse, input)
        : begin(loop, input);
  }
}

function takeOffer(loop: Loop, { outcome, ...now }: MachineInput & { type: 'resume' }): Decided {
  if (!outcome.ok) return [{ type: 'run.failed', data: { error: outcome.error } }];
  const offered: Decided = [{ type: 'agent.offered', data: narrowOffer(loop, outcome.value as Offer) }];
  return [...offered, ...nextTurn(applyEvents(loop, offered), now)];
}

function modelCall(loop: Loop): ModelCall {
  const { spec, system } = loop.setup;
  return {
    continues: loop.compacted ? undefined : loop.continues,
    maxCost: spec.maxCost,
    maxTotalTokens: spec.maxTotalTokens || undefined,
    request: {
      target: targetOf(spec),
      system,
      tools: toolsOf(loop).map(({ alias, description, schema }) => ({ name: alias, description, schema })),
      messages: shownMessages(loop),
      outputSchema: spec.outputSchema,
    },
  };
}
