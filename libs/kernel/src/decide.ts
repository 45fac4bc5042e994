import { handleCommand } from './command.ts';
import { countDescendant } from './descendants.ts';
import { claimCall } from './unknown-outcome.ts';
import { cancelledId, isEnding, type Event, type KernelEvent, type RunStarted } from './event.ts';
import { evolve } from './evolve.ts';
import { fork } from './fork.ts';
import { callsToCheck, holdCall, holdInheritedChildren } from './hold.ts';
import type { CancelInput, StartInput, Timed } from './input.ts';
import type { Machines } from './machine.ts';
import { interrupt, merge, receiveMessage } from './message.ts';
import { pauseCall, resumeCalls } from './pause.ts';
import { IGNORED, warningEvents, type Reaction } from './reaction.ts';
import { receiveRequest } from './request.ts';
import { retryNow } from './retry.ts';
import { findPending, keySuffixAt, type Run } from './run.ts';
import { settle } from './settle.ts';
import { receiveSignal, releaseKeptSignal, untakenSignals } from './signal.ts';
import { recordStall } from './stall.ts';
import { replyRefusal } from './task/reply.ts';
import { handleTaskAction } from './task/work.ts';
import { wake } from './wake.ts';

/** The events of a run's next entry. None for an input that is stale or repeated. */
export function decide(machines: Machines, run: Run | undefined, input: Timed): Event[] {
  if (run?.end) return [];
  const decided = decideEntry(machines, run, handleInput(machines, run, input), input);
  if (decided.length === 0 || input.type !== 'fork') return decided;
  const forked = evolve(machines, run, decided, input.at);
  // The input met its deadline in the original run, so the fork does not check that again.
  const redo = input.redo && { ...input.redo, validUntil: undefined, at: input.at };
  const redone = redo ? decide(machines, forked, redo) : [];
  return [...decided, ...redone, ...holdInheritedChildren(evolve(machines, forked, redone, input.at))];
}

/** The kernel's own events, then the machine's, then those of any kept signal that the run has begun to listen to. */
function decideEntry(
  machines: Machines,
  run: Run | undefined,
  { events, next }: Reaction,
  input: Timed,
): Event[] {
  if (events.length === 0) return [];

  const informed = evolve(machines, run, events, input.at);
  const answer = next
    ? machines[informed.start.type].decide(informed.state, { ...next, at: input.at, run: informed })
    : [];
  const whole = completeDecision(machines, run, [...events, ...answer], input.at);
  const decided = closeTasksWithCalls(run, whole).map((event) => withChildReport(event, input));
  if (!informed.keptSignals?.length) return decided;
  const after = evolve(machines, run, decided, input.at);
  return [...decided, ...decideEntry(machines, after, releaseKeptSignal(after), input)];
}

function handleInput(machines: Machines, run: Run | undefined, input: Timed): Reaction {
  if (input.type === 'start') return run ? IGNORED : startRun(input);
  if (!run) return input.type === 'cancel' ? cancelBeforeStart(input) : IGNORED;
  const approvers = machines[run.start.type].approvers(run.state);
  switch (input.type) {
    case 'fork':
      return fork(run, input);
    case 'settle':
      return settle(run, input, approvers);
    case 'signal':
      return receiveSignal(machines[run.start.type], run, input);
    case 'command':
      return handleCommand(machines[run.start.type], run, input);
    case 'request':
      return receiveRequest(run, input);
    case 'claim-call':
      return claimCall(run, input, approvers);
    case 'pause-call':
      return pauseCall(run, input, approvers);
    case 'resume-calls':
      return resumeCalls(run, input);
    case 'descendant':
      return countDescendant(run, input);
    case 'wake':
      return wake(run, input);
    case 'retry':
      return retryNow(run, input);
    case 'stall':
      return recordStall(run, input);
    case 'message':
      return receiveMessage(run, input);
    case 'interrupt':
      return interrupt(run, input);
    case 'merge':
      return merge(run, input);
    case 'cancel':
      return { events: [{ type: 'run.cancelled', data: { by: input.by } }] };
    case 'claim':
    case 'release':
    case 'reassign':
    case 'decide':
      return replyRefusal(machines, run, input) ? IGNORED : handleTaskAction(run, input);
  }
}

function startRun({ start, admission, at }: Timed<StartInput>): Reaction {
  if (!admission.ok) {
    return {
      events: [
        { type: 'run.started', data: { start, context: start.context ?? {} } },
        { type: 'run.failed', data: { error: admission.error } },
      ],
    };
  }
  const { ref, revision, context, setup, warnings } = admission;
  return {
    events: [
      { type: 'run.started', data: { start, context, ref, revision, keySuffix: keySuffixAt(at) } },
      ...warningEvents(warnings),
    ],
    next: { type: 'start', setup },
  };
}

function cancelBeforeStart({ start, by }: CancelInput): Reaction {
  if (!start) return IGNORED;
  return {
    events: [
      { type: 'run.started', data: { start, context: start.context ?? {} } },
      { type: 'run.cancelled', data: { by } },
    ],
  };
}

/**
 * Completes a decision. If the run ends, the effects that it still waits for are cancelled first.
 * If it goes on, each call that a gate covers is held.
 */
function completeDecision(machines: Machines, run: Run | undefined, events: Event[], at: number): Event[] {
  const last = events.at(-1);
  if (last && isEnding(last)) {
    const earlier = events.slice(0, -1);
    const ending = evolve(machines, run, earlier, at);
    return [
      ...earlier,
      ...ending.pending.map(({ id }) => cancellation(id)),
      ...warningEvents(untakenSignals(ending)),
      last,
    ];
  }
  const { type } = (run ?? (events[0] as RunStarted).data).start;
  const calls = machines[type].nextApproval ? callsToCheck(events) : [];
  if (calls.length === 0) return events;
  const after = evolve(machines, run, events, at);
  return [...events, ...calls.flatMap((id) => holdCall(machines[type], after, id, at))];
}

/** The task that holds a call, or asks what became of it, is cancelled with the call. */
function closeTasksWithCalls(run: Run | undefined, events: Event[]): Event[] {
  const cancelled = new Set(events.map(cancelledId));
  return events.flatMap((event) => {
    const id = cancelledId(event);
    const call = run && id !== undefined ? findPending(run, id) : undefined;
    const taskId = call?.heldBy?.taskId ?? call?.doubt;
    return taskId === undefined || cancelled.has(taskId) ? event : [cancellation(taskId), event];
  });
}

/** A child that is cancelled will not report what it used, and one that gives no answer does not say what it did. */
function withChildReport(event: Event, { spent, childCalls }: Timed): Event {
  const { type, data } = event as KernelEvent;
  if (type === 'effect.cancelled' && spent) {
    return { type, data: { ...data, usage: spent[data.id], calls: childCalls?.[data.id] } };
  }
  return type === 'child.failed' && childCalls
    ? { type, data: { ...data, calls: childCalls[data.id] } }
    : event;
}

function cancellation(id: string): KernelEvent {
  return { type: 'effect.cancelled', data: { id } };
}
