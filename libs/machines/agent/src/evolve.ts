import { DECLINED } from '@pawl/calls';
import {
  DEADLINE,
  isAgentRun,
  sameJson,
  userMessage,
  type CallRecord,
  type Decision,
  type Failure,
  type Json,
  type JsonObject,
  type KernelEvent,
  type ModelResponse,
  type Prompt,
} from '@pawl/kernel';
import { answerIn } from './ask.ts';
import { updateCall, finishCall, ownId } from './update-call.ts';
import { cancelCall, closeTranscript } from './close-transcript.ts';
import { applyCompaction } from './compaction/view.ts';
import type { AgentEvent } from './events.ts';
import { asItemCall, offerId, toolsOf, type TurnOffer } from './case-mode.ts';
import { ownGates } from './gates.ts';
import { toolNamed } from './offer.ts';
import { applyPlanningEvent, spawnEnded } from './planning/evolve.ts';
import { portable } from './portable.ts';
import {
  callId,
  findCall,
  nextGateId,
  openGateId,
  questionId,
  reviewId,
  taskCallId,
  type AgentState,
  type TurnGrant,
  type Loop,
} from './state.ts';

type AnyEvent = AgentEvent | KernelEvent;

export function evolve(state: AgentState, event: AnyEvent): AgentState {
  if (state.setup) return applyEvent(state, event);
  switch (event.type) {
    case 'run.started':
      return { messages: [userMessage(event.data.start.input.prompt as Prompt)] };
    case 'agent.started':
      return {
        ...state,
        setup: event.data,
        unread: [],
        turnsBeforePrompt: 0,
        prelude: [],
        turn: 0,
        said: '',
        calls: [],
        counts: { unfinished: 0, idle: 0 },
        reviewed: false,
        reasks: 0,
        graphs: {},
        spawns: [],
        spawnTimes: [],
      };
    default:
      return state;
  }
}

/** The loop as it will be once these events are recorded. */
export function applyEvents(loop: Loop, events: readonly AnyEvent[]): Loop {
  return events.reduce(applyEvent, loop);
}

function applyEvent(loop: Loop, event: AnyEvent): Loop {
  switch (event.type) {
    case 'resource.updated':
      return { ...loop, continues: (event.data.value as TurnGrant).previous };
    case 'timer.armed':
      return event.data.id === DEADLINE ? { ...loop, deadlineAt: event.data.dueAt } : loop;
    case 'agent.forked':
      return applyFork(loop, event.data);
    case 'agent.compacted':
      return applyCompaction(loop, event.data.transcript);
    case 'agent.offered':
      return applyOffer(loop, event.data);
    case 'agent.turn':
      return applyTurn(loop, event.data.turn, event.data.response);
    case 'agent.reasked':
      return {
        ...loop,
        reasks: loop.reasks + 1,
        messages: [...loop.messages, { role: 'user', text: event.data.text }],
      };
    case 'agent.rejected':
      return { ...loop, reviewed: true, messages: [...loop.messages, userMessage(event.data.text)] };
    case 'message.joined':
      return { ...loop, unread: [...loop.unread, userMessage(event.data.prompt)] };
    case 'model.requested':
      return isPaused(loop) ? loop : readPrompts(loop);

    case 'task.opened': {
      const { id, groups, required, question } = event.data;
      if (question.kind === 'input') return updateCall(loop, questionId, id, () => ({ busy: true }));
      return updateCall(loop, nextGateId, id, ({ asked }) => ({
        busy: true,
        asked: asked + 1,
        asking: { groups, required },
      }));
    }
    case 'task.edited': {
      const { id, args, comment } = event.data;
      return updateCall(loop, openGateId, id, () => ({ args, edit: { comment }, cleared: [] }));
    }
    case 'task.decided':
      if (event.data.verdict === 'replied') return applyReply(loop, event.data);
      if (event.data.verdict !== 'approved') return loop;
      if (event.data.id === reviewId(loop.turn)) return { ...loop, reviewed: true };
      return updateCall(loop, openGateId, event.data.id, ({ cleared, asking }) => ({
        busy: false,
        cleared: cleared.concat(asking ?? []),
      }));

    case 'tool.requested':
    case 'request.sent':
      return updateCall(loop, ownId, event.data.id, () => ({ busy: true, dispatched: true }));
    case 'child.started': {
      const { type, grant } = event.data;
      const child = { type, granted: grant.maxTokens, grantedCost: grant.maxCost };
      return updateCall(loop, ownId, event.data.id, () => ({ busy: true, dispatched: true, child }));
    }
    case 'tool.completed':
      return finishCall(loop, event.data.id, { result: event.data.result });
    case 'request.completed':
      return event.data.id === offerId(loop.turn + 1)
        ? loop
        : finishCall(loop, event.data.id, { result: event.data.value });
    case 'request.failed': {
      const { id, error } = event.data;
      if (id === offerId(loop.turn + 1)) return loop;
      return finishCall(
        updateCall(loop, ownId, id, () => ({ dispatched: error.reason !== DECLINED })),
        id,
        { error },
      );
    }
    case 'child.completed':
    case 'child.failed':
      return childEnded(loop, event.data);
    case 'tool.failed':
    case 'agent.refused':
      return finishCall(loop, event.data.id, { error: event.data.error });

    case 'agent.defined':
    case 'agent.patched':
    case 'agent.spawned':
    case 'agent.awaited':
    case 'agent.polled':
      return applyPlanningEvent(loop, event);

    case 'effect.cancelled':
      return cancelCall(loop, event.data.id, event.data.calls);
    case 'run.completed':
    case 'run.failed':
    case 'run.cancelled':
      return closeTranscript(loop, event);
    default:
      return loop;
  }
}

/** A reply to the task about an unknown outcome is the kernel's, and ends its call by another event. */
function applyReply(loop: Loop, { id, ...decision }: { id: string } & Decision): Loop {
  const call = findCall(loop, taskCallId(id));
  return call && questionId(call) === id ? finishCall(loop, call.id, { result: answerIn(decision) }) : loop;
}

/** Whether the provider has paused the last turn. Nothing may come between that and the rest of it. */
function isPaused({ messages }: Loop): boolean {
  const last = messages.at(-1);
  return last?.role === 'assistant' && last.response.paused === true;
}

function readPrompts(loop: Loop): Loop {
  const { messages, unread, turn } = loop;
  if (unread.length === 0) return loop;
  return { ...loop, messages: [...messages, ...unread], unread: [], turnsBeforePrompt: turn, reasks: 0 };
}

function applyFork(
  loop: Loop,
  { prelude, setup, prompt }: (AgentEvent & { type: 'agent.forked' })['data'],
): Loop {
  const alone = {
    ...loop,
    continues: undefined,
    deadlineAt: undefined,
    prelude: [...prelude, ...loop.prelude],
    // An approval that has not been spent yet belongs to the other run, which may still spend it.
    calls: loop.calls.map((call) => ({ ...call, cleared: [] })),
  };
  if (!setup) return alone;
  const messages = loop.messages.with(0, userMessage(prompt ?? ''));
  const [formerGate] = ownGates(loop, 'after');
  const calls = alone.calls.map((call) => (call.dispatched ? { formerGate, ...call } : call));
  return { ...alone, setup, calls, prelude: alone.prelude.map(portable), messages: messages.map(portable) };
}

function applyOffer(loop: Loop, offer: TurnOffer): Loop {
  const seen = (tools: ReturnType<typeof toolsOf>): Json =>
    tools.map(({ alias, description, schema }) => [alias, description, schema]);
  const isSame = sameJson(seen(toolsOf(loop)), seen(toolsOf({ ...loop, offer })));
  return { ...loop, offer, messages: isSame ? loop.messages : loop.messages.map(portable) };
}

function applyTurn(loop: Loop, turn: number, response: ModelResponse): Loop {
  return {
    ...loop,
    turn,
    said: isPaused(loop) ? loop.said + response.text : response.text,
    reviewed: false,
    messages: [...loop.messages, { role: 'assistant', response }],
    counts: { unfinished: response.calls.length, idle: response.calls.length },
    calls: response.calls.map((call, position) =>
      asItemCall(loop, {
        id: callId(turn, position),
        tool: toolNamed(toolsOf(loop), call.name),
        args: 'args' in call ? call.args : {},
        asked: 0,
        cleared: [],
        busy: false,
        dispatched: false,
      }),
    ),
  };
}

/** An agent gives its text, and a workflow its whole output. */
function childEnded(
  loop: Loop,
  ending: { id: string; output?: Json; error?: Failure; calls?: readonly CallRecord[] },
): Loop {
  const { id, error, calls } = ending;
  const output = ending.output as JsonObject | undefined;
  const spawn = loop.spawns.find((each) => each.id === id);
  const { child } = spawn ?? findCall(loop, id) ?? {};
  const result = (child && isAgentRun(child.type) ? output?.text : output) ?? null;
  return (spawn ? spawnEnded : finishCall)(loop, id, error ? { error, output, calls } : { result });
}
