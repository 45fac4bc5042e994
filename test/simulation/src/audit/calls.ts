import { effectKey, type TaskEffect } from '@pawl/kernel';
import { isGated, ONCE_ONLY_TOOLS, type Script } from '../workload/scripts.ts';
import type { ScriptedEvidence } from './evidence.ts';
import type { History } from './history.ts';
import type { CallSeen, Custody } from './witness.ts';

/**
 * No system can stop a worker that has just found its call unsettled from going on, however long it then stands
 * still. So a call may begin after its end was recorded only if its worker, with the job already in hand, read the
 * journal before that. A job that was delivered after its result had been queued has no excuse at all, unless that
 * result was then lost with its stream.
 */
export function* noCallAfterItsResult({ witness, chronicle, trace }: ScriptedEvidence): Iterable<string> {
  const lostAt = new Map(witness.lostJobs.map(({ key, tick }) => [key, tick]));
  const queuedAt = new Map<string, number>();
  for (const { tick, dispatch } of witness.dispatches.toReversed()) {
    if (dispatch.kind === 'job' && tick > (lostAt.get(dispatch.key) ?? 0)) queuedAt.set(dispatch.key, tick);
  }

  for (const call of [...witness.modelCalls, ...witness.toolCalls]) {
    const name = effectKey(call.runId, call.effectId);
    const unanswered = witness.custodies
      .filter((custody) => covers(custody, call))
      .filter(({ key, tick }) => tick < (queuedAt.get(`${key}.settle`) ?? Infinity));
    if (unanswered.length === 0) {
      yield `${call.process} called ${name} for a job that it took after the result had been queued.`;
      continue;
    }

    const history = chronicle.histories.get(call.runId);
    const closing = history?.closing(call.effectId);
    if (!closing || closing.tick > call.tick) continue;
    const taken = Math.min(...unanswered.map(({ tick }) => tick));
    const checked = witness.reads.some(
      ({ process, log, tick }) =>
        process === call.process && log === `run.${call.runId}` && taken < tick && tick < closing.tick,
    );
    if (checked) trace.count('call that its check came too early to stop');
    else yield `${call.process} called ${name} after ${closing.type}, and had not looked before.`;
  }
}

export function covers({ process, key, tick, until = Infinity }: Custody, call: CallSeen): boolean {
  const isItsJob = process === call.process && key.startsWith(`${effectKey(call.runId, call.effectId)}.`);
  return isItsJob && tick < call.tick && call.tick < until;
}

/** A call that a fork inherits keeps the key of the run that asked for it, which ends in the time when that began. */
export function* repeatsKeepTheirKey({ witness, chronicle }: ScriptedEvidence): Iterable<string> {
  for (const { runId, effectId, idempotencyKey } of witness.toolCalls) {
    const author = chronicle.histories.get(runId)?.opening(effectId)?.author ?? runId;
    const began = chronicle.histories.get(author)?.run.createdAt ?? 0;
    const expected = `${effectKey(author, effectId)}.${began.toString(36)}`;
    if (idempotencyKey !== expected)
      yield `${runId}.${effectId} had the key ${idempotencyKey}, not ${expected}.`;
  }
}

export function* noBlindRepeat({ witness, chronicle, plan }: ScriptedEvidence): Iterable<string> {
  const calls = witness.toolCalls.filter(({ label }) =>
    ONCE_ONLY_TOOLS.includes(plan.scripts.step(label).tool),
  );
  for (const { idempotencyKey, tick } of calls) {
    const made = calls.filter(
      (other) => other.idempotencyKey === idempotencyKey && other.tick <= tick,
    ).length;
    const permits = chronicle.all
      .flatMap((history) => approvals(history, tick))
      .filter(
        ({ question }) =>
          question.kind === 'unknown-outcome' && question.payload.idempotencyKey === idempotencyKey,
      );
    // A fork holds copies of its origin's decisions.
    const allowed = 1 + new Set(permits.map(({ comment }) => comment)).size;
    if (made > allowed)
      yield `${idempotencyKey} must not repeat, and ran ${made} times with ${allowed - 1} approvals.`;
  }
}

export function* gatesHold({ witness, chronicle, plan }: ScriptedEvidence): Iterable<string> {
  function* unapproved(
    { runId, tick }: CallSeen,
    label: string,
    group: string,
    mode: string,
  ): Iterable<string> {
    const history = chronicle.histories.get(runId);
    const approved = (history ? approvals(history, tick) : []).some(
      ({ groups, question }) =>
        question.kind === 'approval' &&
        question.mode === mode &&
        question.call.args.label === label &&
        groups.includes(group),
    );
    if (!approved) yield `${runId} went past ${label} without the approval of ${group} ${mode} it.`;
  }
  const scriptOf = ({ runId }: CallSeen): Script =>
    plan.scripts.script(chronicle.histories.get(runId)?.label);

  for (const call of witness.toolCalls.filter(({ label }) => isGated(plan.scripts.step(label)))) {
    for (const group of scriptOf(call).gates) yield* unapproved(call, call.label, group, 'before');
  }
  for (const call of witness.modelCalls) {
    const { agent, turns } = scriptOf(call);
    const reviewed = agent.approvalMode === 'after' ? turns[call.turn - 1]?.findLast(isGated) : undefined;
    if (reviewed) yield* unapproved(call, reviewed.label, agent.name, 'after');
  }
}

type Approved = Omit<TaskEffect, 'kind'> & { readonly comment?: string };

function approvals(history: History, before: number): Approved[] {
  const decisions = history
    .all('task.decided')
    .filter(({ tick, data }) => tick < before && data.verdict === 'approved');
  return history
    .all('task.opened')
    .flatMap(({ data: task }) =>
      decisions
        .filter(({ data }) => data.id === task.id)
        .map(({ data }) => ({ ...task, comment: data.comment })),
    );
}
