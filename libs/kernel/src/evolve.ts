import { unknownOutcomeWarnings, type CallRecord } from './call-record.ts';
import { rememberCommand } from './command.ts';
import { dueAt, type Effect, type Pending, type Progress } from './effect.ts';
import type { Entry, Event, KernelEvent, RunStarted } from './event.ts';
import { afterReroute, backAtFirstModel } from './fallback.ts';
import { applyFork } from './fork.ts';
import { approveCall } from './hold.ts';
import type { Machines } from './machine.ts';
import { applyChildRequest, roundOf } from './request.ts';
import { findPending, type Run } from './run.ts';
import { afterReading, rememberSignal } from './signal.ts';
import { basisOf } from './snapshot.ts';
import { changeTask, howDecided } from './task/change.ts';
import { addUsage, NO_USAGE, type Usage } from './usage.ts';

/** Folds the events of one entry, recorded at `at`, into a run. A journal opens with `run.started`. */
export function evolve(machines: Machines, run: Run | undefined, events: readonly Event[], at: number): Run {
  return events.reduce(
    (before, event) => ({
      // Any event shows that the run moves. An input that still fails records its stall again.
      ...applyEvent(before.stall ? { ...before, stall: undefined } : before, event as KernelEvent, at),
      seq: before.seq + 1,
      state: machines[before.start.type].evolve(before.state, event),
    }),
    run ?? newRun(machines, events[0] as RunStarted, at),
  );
}

export function foldEntry(machines: Machines, run: Run | undefined, entry: Entry): Run {
  return evolve(machines, basisOf(entry, run), entry.events, entry.at);
}

function newRun(machines: Machines, { data }: RunStarted, at: number): Run {
  return {
    ...data,
    createdAt: at,
    starters: data.start.startedBy === undefined ? [] : [data.start.startedBy],
    seq: 0,
    snapshotSeq: 0,
    usage: NO_USAGE,
    warnings: [],
    pending: [],
    abandoned: [],
    children: [],
    closedTasks: [],
    state: machines[data.start.type].initial,
  };
}

function applyEvent(run: Run, event: KernelEvent, at: number): Run {
  switch (event.type) {
    case 'run.forked':
      return applyFork(run, event, at);

    case 'model.requested':
      return openEffect(run, { kind: 'model', ...event.data }, at);
    case 'tool.requested': {
      const from = event.data.perhapsMadeBy;
      return openEffect(
        { ...run, hasCalledTool: true },
        { kind: 'tool', ...event.data, ...(from && { inherited: { from, asOf: at } }) },
        at,
      );
    }
    case 'timer.armed':
      return openEffect(run, { kind: 'timer', ...event.data }, at);
    case 'task.opened':
      return openEffect(run, { kind: 'task', ...event.data }, at);
    case 'child.started':
      return openEffect(
        { ...run, children: [...run.children, event.data.id] },
        { kind: 'child', ...event.data },
        at,
      );
    case 'resource.watched':
      return openEffect(run, { kind: 'watch', ...event.data }, at);
    case 'request.sent':
      return openEffect(run, { kind: 'request', ...event.data, round: roundOf(run) }, at);

    case 'model.completed':
    case 'model.failed':
    case 'tool.failed':
    case 'child.completed':
    case 'resource.failed':
    case 'request.failed':
      return closeEffect(addRunUsage(run, event.data.usage), event.data.id, needsWithdrawal);
    case 'child.failed': {
      const { id, usage, calls } = event.data;
      return closeEffect(
        addRunUsage(warnOfUnknownOutcomes(run, undefined, calls), usage),
        id,
        needsWithdrawal,
      );
    }
    case 'tool.completed':
    case 'resource.updated':
    case 'request.completed':
      return closeEffect(run, event.data.id, needsWithdrawal);
    case 'timer.fired':
      return closeEffect(run, event.data.id, () => false);
    case 'task.expired':
      return closeEffect(run, event.data.id, () => false, 'it expired');
    case 'task.decided':
      return closeEffect(run, event.data.id, needsWithdrawal, howDecided(event.data));
    case 'effect.cancelled': {
      const { id, usage, calls } = event.data;
      const warned = warnOfUnknownOutcomes(run, findPending(run, id), calls);
      return closeEffect(addRunUsage(warned, usage), id, ({ heldBy }) => !heldBy, 'its run withdrew it');
    }

    case 'signal.kept':
      return rememberSignal(run, event);
    case 'signal.received': {
      const { id, version } = event.data;
      return version === undefined
        ? rememberSignal(run, event)
        : updateEffect(run, id, (watch) => afterReading(watch, version));
    }
    case 'request.received':
    case 'request.answered':
      return updateEffect(run, event.data.child, (child) => applyChildRequest(child, event));
    case 'command.accepted':
    case 'command.refused':
      return rememberCommand(run, event);

    case 'call.deferred': {
      const { id, retryAt, discarded, incident, error, usage } = event.data;
      return updateEffect(addRunUsage(run, usage), id, (call) => ({
        ...backAtFirstModel(call),
        retryAt,
        paused: undefined,
        discarded: call.discarded + Number(discarded),
        incident: incident ? error : undefined,
      }));
    }
    case 'call.rerouted':
      return updateEffect(addRunUsage(run, event.data.usage), event.data.id, (call) =>
        afterReroute(call, event),
      );
    case 'call.retried':
      return applyRetry(run, event.data);
    case 'call.doubted':
      return updateEffect(run, event.data.id, () => ({
        doubt: event.data.taskId,
        incident: undefined,
        paused: undefined,
      }));
    case 'call.held': {
      const { id, taskId, panel } = event.data;
      return updateEffect(run, id, ({ holds = 0 }) => ({ heldBy: { taskId, panel }, holds: holds + 1 }));
    }
    case 'call.approved':
      return updateEffect(run, event.data.id, (call) => approveCall(call, event));
    case 'call.paused':
      return updateEffect(run, event.data.id, () => ({ paused: event.data.pause }));
    case 'call.resumed':
      return updateEffect(run, event.data.id, ({ attempt, pausedAttempts = 0 }) => ({
        paused: undefined,
        attempt: attempt + 1,
        pausedAttempts: pausedAttempts + 1,
      }));
    case 'call.claimed':
      return updateEffect(run, event.data.id, () => ({ claimedBy: event.data.by }));

    case 'task.claimed':
    case 'task.renewed':
    case 'task.released':
    case 'task.lapsed':
    case 'task.reassigned':
    case 'task.escalated':
    case 'task.edited':
    case 'task.approved':
      return changeTask(run, event);

    case 'message.joined':
    case 'message.replied':
    case 'message.skipped': {
      const { runId, by } = event.data;
      const isNewStarter = event.type === 'message.joined' && by !== undefined && !run.starters.includes(by);
      const starters = isNewStarter ? [...run.starters, by] : run.starters;
      return { ...run, starters, merged: [...(run.merged ?? []), runId] };
    }
    case 'message.forwarded':
      return { ...run, forwarded: [...(run.forwarded ?? []), event.data] };
    case 'run.interrupted':
      return { ...run, interruption: event.data };
    case 'run.merged':
      return { ...run, answeredBy: event.data.runId };

    case 'descendant.started':
      return { ...run, deeperDescendants: (run.deeperDescendants ?? 0) + 1 };
    case 'run.stalled':
      return { ...run, stall: event.data };
    case 'run.warned':
      return { ...run, warnings: [...run.warnings, event.data.message] };
    case 'run.completed':
    case 'run.failed':
    case 'run.cancelled':
      return { ...run, end: { ...event, at } };
    default:
      return run;
  }
}

function openEffect(run: Run, effect: Effect & Partial<Progress>, requestedAt: number): Run {
  return { ...run, pending: [...run.pending, { ...effect, requestedAt, attempt: 1, discarded: 0 }] };
}

function updateEffect(run: Run, id: string, change: (effect: Pending) => Partial<Progress>): Run {
  const effect = findPending(run, id);
  if (!effect) return run;
  return { ...run, pending: run.pending.with(run.pending.indexOf(effect), { ...effect, ...change(effect) }) };
}

function closeEffect(run: Run, id: string, abandons: (effect: Pending) => boolean, how?: string): Run {
  const effect = findPending(run, id);
  if (!effect) return run;
  return {
    ...run,
    pending: run.pending.toSpliced(run.pending.indexOf(effect), 1),
    abandoned: abandons(effect) ? [...run.abandoned, effect] : run.abandoned,
    closedTasks:
      effect.kind === 'task' && how
        ? [...run.closedTasks, { id, groups: effect.groups, how }]
        : run.closedTasks,
  };
}

/** Whether an effect that ends leaves a timer armed, or a later attempt queued, which must then be withdrawn. */
function needsWithdrawal(effect: Pending): boolean {
  return dueAt(effect) !== undefined || (effect.attempt > 1 && effect.doubt === undefined);
}

function applyRetry(run: Run, { id, attempt, by }: { id: string; attempt: number; by?: string }): Run {
  const call = findPending(run, id);
  const early = by !== undefined && call?.retryAt !== undefined;
  return updateEffect(
    { ...run, abandoned: early ? [...run.abandoned, call] : run.abandoned },
    id,
    ({ doubt, inherited }) => ({
      attempt,
      retryAt: undefined,
      claimedBy: undefined,
      doubt: undefined,
      // Only a person's answer settles whether the run that was forked has made this call.
      inherited: doubt === undefined ? inherited : undefined,
    }),
  );
}

function warnOfUnknownOutcomes(run: Run, cancelled?: Pending, childCalls?: readonly CallRecord[]): Run {
  const warnings = unknownOutcomeWarnings(cancelled, childCalls);
  return warnings.length === 0 ? run : { ...run, warnings: [...new Set([...run.warnings, ...warnings])] };
}

function addRunUsage(run: Run, usage: Usage | undefined): Run {
  return { ...run, usage: addUsage(run.usage, usage) };
}
