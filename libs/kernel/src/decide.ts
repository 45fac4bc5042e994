import { obey } from './command.ts';
import { claimCall } from './doubt.ts';
import { isEnding, type Event, type KernelEvent } from './event.ts';
import { evolve } from './evolve.ts';
import { fork } from './fork.ts';
import type { CancelInput, StartInput, Timed } from './input.ts';
import type { Machines } from './machine.ts';
import { IGNORED, warned, type Reaction } from './reaction.ts';
import { receiveRequest } from './request.ts';
import { retryNow } from './retry.ts';
import type { Run } from './run.ts';
import { settle } from './settle.ts';
import { receiveSignal } from './signal.ts';
import { workOnTask } from './task/work.ts';
import { wake } from './wake.ts';

/** The events of a run's next entry. None for an input that is stale or repeated. */
export function decide(machines: Machines, run: Run | undefined, input: Timed): Event[] {
  if (run?.end) return [];
  const { events, next } = react(machines, run, input);
  if (events.length === 0) return [];

  const informed = evolve(machines, run, events, input.at);
  const answer = next
    ? machines[informed.start.type].decide(informed.state, { ...next, at: input.at, run: informed })
    : [];
  const decided = cancelBeforeEnding(machines, run, [...events, ...answer], input.at).map((event) =>
    withUsage(event, input),
  );
  if (input.type !== 'fork' || !input.redo) return decided;
  // It came in time when it was first decided.
  const redo = { ...input.redo, validUntil: undefined, at: input.at };
  return [...decided, ...decide(machines, evolve(machines, run, decided, input.at), redo)];
}

function react(machines: Machines, run: Run | undefined, input: Timed): Reaction {
  if (input.type === 'start') return run ? IGNORED : begin(input);
  if (!run) return input.type === 'cancel' ? forestall(input) : IGNORED;
  const approvers = machines[run.start.type].approvers(run.state);
  switch (input.type) {
    case 'fork':
      return fork(run, input);
    case 'settle':
      return settle(run, input, approvers);
    case 'signal':
      return receiveSignal(run, input);
    case 'command':
      return obey(machines[run.start.type], run, input);
    case 'request':
      return receiveRequest(run, input);
    case 'claim-call':
      return claimCall(run, input, approvers);
    case 'wake':
      return wake(run, input);
    case 'retry':
      return retryNow(run, input);
    case 'cancel':
      return { events: [{ type: 'run.cancelled', data: { by: input.by } }] };
    case 'claim':
    case 'release':
    case 'reassign':
    case 'decide':
      return workOnTask(run, input);
  }
}

function begin({ start, admission }: StartInput): Reaction {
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
    events: [{ type: 'run.started', data: { start, context, ref, revision } }, ...warned(warnings)],
    next: { type: 'start', setup },
  };
}

function forestall({ start, by }: CancelInput): Reaction {
  if (!start) return IGNORED;
  return {
    events: [
      { type: 'run.started', data: { start, context: start.context ?? {} } },
      { type: 'run.cancelled', data: { by } },
    ],
  };
}

/** However a run ends, whatever it was still waiting for is cancelled first. */
function cancelBeforeEnding(machines: Machines, run: Run | undefined, events: Event[], at: number): Event[] {
  const last = events.at(-1);
  if (!last || !isEnding(last)) return events;
  const earlier = events.slice(0, -1);
  const { pending } = evolve(machines, run, earlier, at);
  const cancelled = pending.map(({ id }) => ({ type: 'effect.cancelled', data: { id } }));
  return [...earlier, ...cancelled, last];
}

/** A child that is cancelled will not report what it used. */
function withUsage(event: Event, { spent }: Timed): Event {
  const { type, data } = event as KernelEvent;
  return type === 'effect.cancelled' && spent ? { type, data: { ...data, usage: spent[data.id] } } : event;
}
