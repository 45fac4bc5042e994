import { CONVERSATION } from '@pawl/agent';
import {
  DEADLINE,
  dueAt,
  findPending,
  isAgentRun,
  messageOf,
  viewRun,
  type Pending,
  type Run,
  type SettleInput,
} from '@pawl/kernel';
import type { JobDispatch } from '@pawl/ports';
import type { OutboxRow } from '@pawl/postgres';
import { runNamedBy } from '@pawl/protocol';
import { ConversationLine } from '@pawl/reducer-service';
import { attemptKey, isHopeless, runNotFound } from '@pawl/runtime';
import type { DbosCore } from './core.ts';
import type { NextSteps, Progress } from './workflow.ts';

/**
 * The work of an `advance` step. It can be done again from any point, since a repeated input decides nothing.
 * `tries` counts from 1.
 */
export function advance(
  core: DbosCore,
  runId: string,
  progress: Progress,
  tries: number,
): Promise<NextSteps> {
  return core.postgres.journal.asWorkflowOf(runId, async () => {
    if (progress.result !== undefined) await recordResult(core, runId, progress.result, tries);
    const run = await takeTurnIfDue(core, await loadRun(core, runId), tries);
    return drainOutbox(core, await fireTimerIfDue(core, run, progress.calls), progress, tries);
  });
}

async function recordResult(core: DbosCore, runId: string, result: string, tries: number): Promise<void> {
  const { outcome, ...attempt } = JSON.parse(result) as SettleInput;
  await handleJob(core, await core.jobs.settle({ ...attempt, runId }, outcome), tries);
}

/**
 * Each try of the step counts as a delivery, so a job that keeps failing shows an incident as it does on a queue.
 * Where a queue would give the job up as a dead letter, no live run needs it any more, and the step goes on without it.
 */
async function handleJob(
  core: DbosCore,
  { queue, body }: Pick<JobDispatch, 'queue' | 'body'>,
  tries: number,
): Promise<void> {
  const job = { body, deliveries: tries };
  try {
    await core.handlerOf(queue).handle(job);
  } catch (error) {
    if (!isHopeless(error, job)) throw error;
    core.log.warn(
      { queue, runId: runNamedBy(body), error: messageOf(error) },
      'A job cannot be done, and is skipped.',
    );
  }
}

/**
 * Lets a run that waits in a conversation go on, if its turn has come. The commit that gives it the turn wakes its
 * workflow. The run also joins here, and offers its message to the run in progress, since the process that recorded
 * its start may have died before it did that.
 */
async function takeTurnIfDue(core: DbosCore, run: Run, tries: number): Promise<Run> {
  const { id, conversationId } = run.start;
  if (conversationId === undefined || !findPending(run, CONVERSATION)) return run;
  await new ConversationLine(core).join(conversationId, run.start);
  const turn = await core.conversations.currentTurn(conversationId);
  const jobs = turn.runId === id ? turn.dispatches.filter((each) => each.kind === 'job') : [];
  for (const job of jobs) await handleJob(core, job, tries);
  return loadRun(core, id);
}

async function fireTimerIfDue(core: DbosCore, run: Run, calls: number): Promise<Run> {
  const next = nextTimer(run, calls);
  if (!next || next.dueAt > core.clock.now()) return run;
  const { id: effectId, attempt } = next.effect;
  const { state } = await core.runs.apply(run.start.id, { type: 'wake', effectId, attempt });
  return state ?? run;
}

/**
 * Does the jobs in the run's outbox, except for the calls, which become steps of their own. The run was read before
 * its outbox is, so a workflow that sees the run's end has also seen every job.
 */
async function drainOutbox(
  core: DbosCore,
  run: Run,
  progress: Progress,
  tries: number,
  earlierCalls: OutboxRow[] = [],
): Promise<NextSteps> {
  const { id } = run.start;
  const { position, rows } = await core.postgres.journal.readOutbox(id, progress.position);
  const calls = [...earlierCalls, ...rows.filter(isCall)];
  const others = rows.filter((row) => !isCall(row));
  for (const { queue, body } of others)
    await handleJob(core, { queue, body: Buffer.from(body, 'base64') }, tries);
  // Those jobs can append to this same run, which does not wake its workflow, so both are read again.
  if (others.length > 0)
    return drainOutbox(core, await loadRun(core, id), { ...progress, position }, tries, calls);

  const underWay = progress.calls + calls.length;
  return {
    position,
    calls,
    single: underWay === 1 && waitsOnlyFor(run, calls[0]),
    wakeAt: nextTimer(run, underWay)?.dueAt,
    status: run.end && viewRun(run).status,
  };
}

/** The earliest timer. An agent's deadline is left out while it has calls or children, and is checked when they end. */
function nextTimer({ start, pending }: Run, calls: number): { effect: Pending; dueAt: number } | undefined {
  const busy = isAgentRun(start.type) && (calls > 0 || pending.some(({ kind }) => kind === 'child'));
  return pending
    .flatMap((effect) => {
      const due = busy && effect.id === DEADLINE ? undefined : dueAt(effect);
      return due === undefined ? [] : [{ effect, dueAt: due }];
    })
    .sort((a, b) => a.dueAt - b.dueAt)[0];
}

/**
 * Whether the run is an agent that waits for this call alone. Whatever reaches such a run either ends it, which aborts
 * the call, or is acted on after the call, so the workflow need not listen meanwhile. Other machines take commands
 * at any time.
 */
function waitsOnlyFor({ start, pending }: Run, call: OutboxRow | undefined): boolean {
  const [only, another] = pending.filter(({ id }) => id !== DEADLINE);
  if (!isAgentRun(start.type) || !only || another) return false;
  return attemptKey({ runId: start.id, effectId: only.id, attempt: only.attempt }) === call?.key;
}

function isCall({ queue }: OutboxRow): boolean {
  return queue.startsWith('model.') || queue.startsWith('tool.');
}

async function loadRun({ runs }: DbosCore, id: string): Promise<Run> {
  const run = await runs.load(id);
  if (!run) throw runNotFound(id);
  return run;
}
