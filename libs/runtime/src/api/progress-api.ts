import {
  childId,
  isQueued,
  openTasks,
  viewRun,
  viewTask,
  type Decision,
  type JsonObject,
  type Run,
  type RunView,
  type TaskView,
} from '@pawl/kernel';
import { positionOf, type Position } from '@pawl/workflow';
import type { BaseCore } from '../base-core.ts';
import { followTree } from '../runs/follow-tree.ts';
import { liveTree } from '../runs/live-tree.ts';
import { bookmarkAt } from '../runs/runs.ts';

/** How a run stands, together with the descendants that it waits for. */
export interface Progress {
  readonly run: RunView;
  readonly context: JsonObject;
  /** Whether a worker has one of their calls, or will as soon as one is free. */
  readonly busy: boolean;
  /** Their open tasks, oldest first. */
  readonly tasks: readonly TaskView[];
  /** The groups that their closed tasks were for. */
  readonly asked: readonly string[];
  /** The URIs that they listen to. */
  readonly watching: readonly string[];
  /** Only a workflow has one. */
  readonly position?: Position;
}

/** Reads a run and its descendants as one piece of work. It reads journals only, so it works without the index. */
export class ProgressApi {
  constructor(private readonly core: Pick<BaseCore, 'store' | 'clock' | 'runs'>) {}

  /** Nothing until the run's start is recorded. */
  async get(id: string): Promise<Progress | undefined> {
    return progressOf(await liveTree(this.core.runs, id));
  }

  /** Yields at once, and whenever its tasks may have changed, until the run has ended or the signal aborts. */
  async *follow(id: string, signal: AbortSignal): AsyncGenerator<Progress | undefined> {
    for await (const tree of followTree(this.core, id, signal)) yield progressOf(tree);
  }

  /** What people have decided in the run and its descendants, as far as their histories are kept. */
  async *decisions(id: string): AsyncGenerator<Decision> {
    const run = await this.core.runs.load(id);
    if (!run) return;
    // A child may outlast the entry that started it.
    const children = new Set(childrenOf(run));
    for (const { type, data } of (await this.core.runs.history(id, bookmarkAt(0))).events) {
      if (type === 'task.decided') yield data as Decision;
      if (type === 'child.started') children.add(childId(id, data.id as string));
    }
    for (const child of children) yield* this.decisions(child);
  }
}

function progressOf(tree: readonly Run[]): Progress | undefined {
  const [root] = tree;
  if (!root) return undefined;
  const pending = tree.flatMap((run) => run.pending);
  return {
    run: viewRun(root),
    context: root.context,
    busy: pending.some(isQueued),
    tasks: tree
      .flatMap((run) => openTasks(run).map((task) => viewTask(run, task)))
      .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt)),
    asked: [...new Set(tree.flatMap(({ closedTasks }) => closedTasks.flatMap(({ groups }) => groups)))],
    watching: [...new Set(pending.filter((effect) => effect.kind === 'watch').map(({ uri }) => uri))],
    position: positionOf(root),
  };
}

/** Also those that have yet to be recorded. */
function childrenOf({ start, pending }: Run): string[] {
  return pending.filter(({ kind }) => kind === 'child').map(({ id }) => childId(start.id, id));
}
