import { Unavailable, type Page, type TaskQuery } from '@pawl/broker';
import {
  findPending,
  openTasks,
  parseEffectKey,
  PawlError,
  taskNotFound,
  viewTask,
  wellFormed,
  type Json,
  type TaskView,
} from '@pawl/kernel';
import { encodeInboxJob, type TaskAction } from '@pawl/protocol';
import type { Core } from '../core.ts';
import { ask, PATIENCE_MS } from '../receipts.ts';
import { currentIndex } from './current-index.ts';
import { liveTree } from '../live-tree.ts';
import { pageOfTasks } from './page-of-tasks.ts';

/** Lists open tasks, and passes what people do with them to the inbox. Methods throw a `PawlError`. */
export class TasksApi {
  constructor(
    private readonly core: Pick<Core, 'broker' | 'values' | 'clock' | 'runs' | 'index' | 'indexer'>,
  ) {}

  /** Oldest first. A `runId` finds the tasks of that run and its descendants. */
  async list({ runId, ...query }: TaskQuery & { runId?: string }): Promise<Page<TaskView>> {
    if (runId !== undefined) return pageOfTasks(await this.ofRun(runId), query);
    const { items, next } = await (await currentIndex(this.core)).tasks(query);
    const tasks = await Promise.all(items.map((id) => this.find(id)));
    return { items: tasks.filter((task) => task !== undefined), next };
  }

  /** The open tasks of a run and its descendants. It reads journals only, so it works without the index. */
  async ofRun(runId: string): Promise<TaskView[]> {
    const runs = await liveTree(this.core.runs, runId);
    return runs.flatMap((run) => openTasks(run).map((task) => viewTask(run, task)));
  }

  /** Throws `TASK_NOT_FOUND` unless the task is open. */
  async get(id: string): Promise<TaskView> {
    const task = await this.find(id);
    if (!task) throw PawlError.of(taskNotFound(id));
    return task;
  }

  /**
   * Resolves once the action is in the run's journal. Throws `TASK_NOT_FOUND`, `TASK_CLOSED` or
   * `TASK_CLAIMED`, and `TASK_CHANGED` for a `revision` that is not the task's.
   */
  async act(
    id: string,
    action: TaskAction,
    { revision, ...given }: { by: string; comment?: string; value?: Json; revision?: number },
  ): Promise<{ id: string; runId: string }> {
    const address = parseEffectKey(id);
    if (!address) throw PawlError.of(taskNotFound(id));
    if (revision !== undefined) await this.checkRevision(id, revision);
    const expiresAt = this.core.clock.now() + PATIENCE_MS;
    const recorded = await ask(this.core, async (replyTo) => ({
      kind: 'job',
      queue: 'inbox.commands',
      key: replyTo,
      body: await encodeInboxJob(this.core.values, {
        ...address,
        ...wellFormed(given),
        action,
        replyTo,
        expiresAt,
      }),
    }));
    if (!recorded)
      throw new Unavailable('No inbox answered. Look at the task, and try again if it is unchanged.');
    return { id, runId: address.runId };
  }

  private async checkRevision(id: string, revision: number): Promise<void> {
    const current = (await this.find(id))?.revision ?? revision;
    if (current === revision) return;
    throw new PawlError(
      'TASK_CHANGED',
      `Task ${id} is at revision ${current}, not ${revision}. Read it again.`,
    );
  }

  private async find(id: string): Promise<TaskView | undefined> {
    const address = parseEffectKey(id);
    const run = address && (await this.core.runs.load(address.runId));
    const task = run && findPending(run, address.effectId);
    return run && task?.kind === 'task' ? viewTask(run, task) : undefined;
  }
}
