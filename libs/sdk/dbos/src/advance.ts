import { DEADLINE, dueAt, isAgentRun, viewRun, type Pending, type Run, type SettleInput } from '@pawl/kernel';
import { attemptKey, isHopeless, runNotFound } from '@pawl/runtime';
import type { DbosCore } from './core.ts';
import type { Errand } from './store/journal.ts';
import type { Agenda, Progress } from './workflow.ts';

const ONCE = { deliveries: 1 };

/**
 * The work of an `advance` step. It can be done again from any point, since a repeated input decides nothing.
 * `tries` counts from 1.
 */
export function advance(core: DbosCore, runId: string, progress: Progress, tries: number): Promise<Agenda> {
  return core.broker.journal.asWorkflowOf(runId, async () => {
    if (progress.result !== undefined) await record(core, runId, progress.result, tries);
    const run = await fireTimer(core, await load(core, runId), progress.calls);
    // Whoever recorded the start may have died before this.
    const { conversationId } = run.start;
    if (progress.position === 0 && conversationId !== undefined && !run.end) {
      await core.conversations.join(conversationId, runId);
    }
    return doErrands(core, run, progress);
  });
}

async function record(core: DbosCore, runId: string, result: string, deliveries: number): Promise<void> {
  const { outcome, ...attempt } = JSON.parse(result) as SettleInput;
  const settle = await core.jobs.settle({ ...attempt, runId }, outcome);
  const job = { body: settle.body, deliveries };
  try {
    await core.handle(settle.queue, job);
  } catch (error) {
    // The reducer has then made it an incident.
    if (!isHopeless(error, job)) throw error;
  }
}

async function fireTimer(core: DbosCore, run: Run, calls: number): Promise<Run> {
  const next = nextTimer(run, calls);
  if (!next || next.dueAt > core.clock.now()) return run;
  const { id: effectId, attempt } = next.effect;
  const { state } = await core.runs.apply(run.start.id, { type: 'wake', effectId, attempt });
  return state ?? run;
}

/** The run is read before its errands, so none is missed once it is seen to have ended. */
async function doErrands(
  core: DbosCore,
  run: Run,
  progress: Progress,
  found: Errand[] = [],
): Promise<Agenda> {
  const { id } = run.start;
  const { position, errands } = await core.broker.journal.errands(id, progress.position);
  const calls = [...found, ...errands.filter(isCall)];
  const others = errands.filter((errand) => !isCall(errand));
  for (const { queue, body } of others)
    await core.handle(queue, { body: Buffer.from(body, 'base64'), ...ONCE });
  // These can add to this very journal, as when a conversation gives the run the floor.
  if (others.length > 0) return doErrands(core, await load(core, id), { ...progress, position }, calls);

  const underWay = progress.calls + calls.length;
  return {
    position,
    calls,
    single: underWay === 1 && waitsOnlyFor(run, calls[0]),
    wakeAt: nextTimer(run, underWay)?.dueAt,
    status: run.end && viewRun(run).status,
  };
}

/** An agent's deadline waits for its calls and its children, whose end brings the loop to check it. */
function nextTimer({ start, pending }: Run, calls: number): { effect: Pending; dueAt: number } | undefined {
  const busy = isAgentRun(start.type) && (calls > 0 || pending.some(({ kind }) => kind === 'child'));
  return pending
    .flatMap((effect) => {
      const due = busy && effect.id === DEADLINE ? undefined : dueAt(effect);
      return due === undefined ? [] : [{ effect, dueAt: due }];
    })
    .sort((a, b) => a.dueAt - b.dueAt)[0];
}

/** Then only a cancel can reach the run, and that aborts the call. Other machines hear commands at any time. */
function waitsOnlyFor({ start, pending }: Run, call: Errand | undefined): boolean {
  const [only, another] = pending.filter(({ id }) => id !== DEADLINE);
  if (!isAgentRun(start.type) || !only || another) return false;
  return attemptKey({ runId: start.id, effectId: only.id, attempt: only.attempt }) === call?.key;
}

function isCall({ queue }: Errand): boolean {
  return queue.startsWith('model.') || queue.startsWith('tool.');
}

async function load({ runs }: DbosCore, id: string): Promise<Run> {
  const run = await runs.load(id);
  if (!run) throw runNotFound(id);
  return run;
}
