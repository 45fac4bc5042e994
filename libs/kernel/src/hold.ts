import type { Approval, ChildEffect, Decision, Pending, TaskEffect, ToolEffect } from './effect.ts';
import type { CallApproved, Event, KernelEvent } from './event.ts';
import type { JsonObject } from './json.ts';
import type { Machine } from './machine.ts';
import type { Outcome } from './outcome.ts';
import type { Reaction } from './reaction.ts';
import { findPending, type Run } from './run.ts';
import { endEffect } from './settlement.ts';
import { sentBackFailure, rejectionFailure } from './task/verdicts.ts';

// A call that a gate covers is recorded like any other, but is not dispatched while a task holds it. Its machine
// only learns how it ended: with its tool's result, or with the error of a rejection.

type Call = Pending<ToolEffect | ChildEffect>;

/** The ids of the calls that these events may have left in need of an approval. */
export function callsToCheck(events: readonly Event[]): string[] {
  return (events as KernelEvent[]).flatMap(({ type, data }) => {
    if (type === 'call.approved') return data.id;
    return (type === 'tool.requested' || type === 'child.started') && !data.gatedBy ? data.id : [];
  });
}

/** Opens the task of the next gate that has yet to approve the call, if there is one. */
export function holdCall(machine: Machine, run: Run, id: string, at: number): KernelEvent[] {
  const call = findPending(run, id);
  if (!isGateable(call)) return [];
  const task = machine.nextApproval?.(run.state, call, { at, run });
  return task ? holdUntil(id, { id: `${id}g${(call.holds ?? 0) + 1}`, ...task }) : [];
}

/** The other run has spent the approval of a child that was under way, so a fork of that child needs its own. */
export function holdInheritedChildren({ pending }: Run): KernelEvent[] {
  return pending.flatMap((child) => {
    if (child.kind !== 'child' || child.heldBy || !child.gatedBy || !child.inherited) return [];
    const question: Approval = {
      kind: 'approval',
      mode: 'before',
      call: { tool: child.type, args: child.input },
      schema: schemaOfOnly(child.input),
      payload: {
        text: `This was approved for run ${child.inherited.from}. Its fork would do the rest of it again.`,
      },
    };
    return holdUntil(child.id, { id: `${child.id}f${(child.holds ?? 0) + 1}`, ...child.gatedBy, question });
  });
}

/** A schema that no other arguments fit, for a call that cannot be edited. */
export function schemaOfOnly(args: JsonObject): JsonObject {
  const properties = Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, { const: value }]),
  );
  return { type: 'object', properties, required: Object.keys(args), additionalProperties: false };
}

function holdUntil(id: string, task: Omit<TaskEffect, 'kind'>): KernelEvent[] {
  return [
    {
      type: 'call.held',
      data: { id, taskId: task.id, panel: { groups: task.groups, required: task.required } },
    },
    { type: 'task.opened', data: task },
  ];
}

/** What follows the end of a task. If it holds a call, the kernel acts on it; otherwise its machine does. */
export function handleTaskEnd(run: Run, task: Pending<TaskEffect>, outcome: Outcome<Decision>): Reaction {
  const call = run.pending.filter(isGateable).find(({ heldBy }) => heldBy?.taskId === task.id);
  const { question, edits } = task;
  if (!call || question.kind !== 'approval')
    return { events: [], next: { type: 'resume', effect: task, outcome } };

  const decision = outcome.ok ? outcome.value : undefined;
  if (decision?.verdict !== 'approved') {
    const error =
      decision?.verdict === 'revised' ? sentBackFailure(decision) : rejectionFailure(task, decision);
    return endEffect(call, { ok: false, error });
  }
  const args = edits ? question.call.args : undefined;
  return { events: [{ type: 'call.approved', data: { id: call.id, args } }] };
}

/** An edit voids the approvals of earlier gates. */
export function approveCall(call: Pending, { data: { args } }: CallApproved): Partial<Call> {
  const approvedBy = (args ? [] : (call.approvedBy ?? [])).concat(call.heldBy?.panel ?? []);
  const edit = args && (call.kind === 'child' ? { input: args } : { args });
  return { heldBy: undefined, approvedBy, gatedBy: approvedBy[0], ...edit };
}

function isGateable(effect: Pending | undefined): effect is Call {
  return effect?.kind === 'tool' || effect?.kind === 'child';
}
