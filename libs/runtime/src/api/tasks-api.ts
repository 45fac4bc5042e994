import { on, EventEmitter } from 'node:events';
import {
  abridgeTask,
  copyAsJson,
  findPending,
  isPersonal,
  isToStarter,
  openTasks,
  parseEffectKey,
  PawlError,
  starterGroup,
  taskNotFound,
  viewTask,
  type Decision,
  type EffectAddress,
  type Run,
  type TaskAudience,
  type TaskEvent,
  type TaskView,
} from '@pawl/kernel';
import type { Page, TaskQuery } from '@pawl/ports';
import {
  decodeTaskEvent,
  VERDICT_OF,
  invalidInput,
  parseRequest,
  promptSchema,
  TASKS_TOPIC,
  type InboxJob,
  type TaskAction,
} from '@pawl/protocol';
import { validate, validateArguments } from '@pawl/schema';
import { replyRefusal } from '@pawl/workflow';
import { z } from 'zod';
import { allowsContext } from '../admissions/confinement.ts';
import type { BaseCore } from '../base-core.ts';
import { liveTree } from '../runs/live-tree.ts';
import { currentIndex } from './current-index.ts';
import { filteredPage } from './filtered-page.ts';
import { pageOfTasks } from './page-of-tasks.ts';
import { entitlingGroup, mayDecideTask, maySeeTask, type TaskUser } from './task-access.ts';

export interface TaskDecision {
  readonly id: string;
  readonly runId: string;
  readonly verdict: Decision['verdict'];
}

type Given = Pick<InboxJob, 'by' | 'comment' | 'value' | 'args' | 'revision' | 'groups'>;

const replyToAgent = z.object({ value: promptSchema });

/** Lists open tasks, and passes what people do with them to the inbox. Methods throw a `PawlError`. */
export class TasksApi {
  constructor(
    private readonly core: Pick<BaseCore, 'store' | 'values' | 'runs' | 'inbox' | 'index' | 'indexer'>,
  ) {}

  /**
   * Oldest first. A `runId` finds the tasks of that run and its descendants. Questions for other users alone are
   * left out, unless their run or their group is asked for.
   */
  async list(
    { runId, ...asked }: Omit<TaskQuery, 'ownGroup'> & { runId?: string },
    user: TaskUser = {},
  ): Promise<Page<TaskView>> {
    const query = { ...asked, ...groupsToList(user, asked.groups) };
    if (runId !== undefined) {
      const tasks = (await this.ofRun(runId)).filter(
        (task) => maySeeTask(user, task) && allowsContext(user, task.context),
      );
      return pageOfTasks(tasks, asked.groups ? query : asked);
    }
    const index = await currentIndex(this.core);
    const { items, next } = await filteredPage(
      (paging) => index.tasks({ ...query, ...paging }),
      async (id) => (await this.find(id, user))?.task,
      query,
    );
    return { items: items.map(abridgeTask), next };
  }

  /** The open tasks of a run and its descendants. It reads journals only, so it works without the index. */
  async ofRun(runId: string): Promise<TaskView[]> {
    const runs = await liveTree(this.core.runs, runId);
    return runs.flatMap((run) => openTasks(run).map((task) => viewTask(run, task)));
  }

  /** Throws `TASK_NOT_FOUND` unless the task is open. Those who could see it learn how it closed. */
  async get(id: string, user: TaskUser = {}): Promise<TaskView> {
    const found = await this.find(id, user);
    if (found?.task) return found.task;
    throw found
      ? new PawlError('TASK_NOT_FOUND', `Task ${id} is closed: ${found.how}.`)
      : PawlError.of(taskNotFound(id));
  }

  /** Gives the task as it then is. */
  async change(
    id: string,
    action: 'claim' | 'release' | 'reassign',
    given: Given,
    user: TaskUser = {},
  ): Promise<TaskView> {
    await this.act(id, action, given, user);
    return this.get(id, user);
  }

  /** An approval leaves the task open if it needs more. */
  async decide(
    id: string,
    action: keyof typeof VERDICT_OF,
    given: Given,
    user: TaskUser = {},
  ): Promise<TaskDecision> {
    const { runId } = await this.act(id, action, given, user);
    return { id, runId, verdict: VERDICT_OF[action] };
  }

  /** Resolves once the action is in the run's journal, and otherwise throws the reason. */
  async act(id: string, action: TaskAction, given: Given, user: TaskUser = {}): Promise<EffectAddress> {
    const found = await this.find(id, user);
    if (!found) throw PawlError.of(taskNotFound(id));
    const group = action === 'reassign' ? undefined : entitlement(id, user, found.audience);
    if (found.task) checkFit(found.task, action, given);
    const unusable =
      action === 'reply' && replyRefusal(found.run, found.address.effectId, given.value ?? null);
    if (unusable) throw PawlError.of(unusable);

    await this.core.inbox.ask({ ...found.address, ...copyAsJson(given), action, group });
    return found.address;
  }

  /** Hears events from the call on, until the signal aborts. None is kept for a reader who was away. */
  follow(user: TaskUser, signal: AbortSignal): AsyncIterable<TaskEvent> {
    const { store, values, runs } = this.core;
    const heard = new EventEmitter();
    const bodies = on(heard, 'body', { signal }) as AsyncIterable<[Uint8Array]>;
    signal.addEventListener(
      'abort',
      store.listen(TASKS_TOPIC, (body) => heard.emit('body', body)),
    );
    return (async function* () {
      for await (const [body] of bodies) {
        const event = await decodeTaskEvent(values, body);
        if (!concerns(user, event)) continue;
        // An event leaves out its run's context.
        if (!user.context || allowsContext(user, (await runs.load(event.task.runId))?.context)) yield event;
      }
    })();
  }

  /** A task that the user may see, open or closed. */
  private async find(id: string, user: TaskUser): Promise<Found | undefined> {
    const address = parseEffectKey(id);
    const run = address && (await this.core.runs.load(address.runId));
    const found = run && lookUp(run, address);
    return found && maySeeTask(user, found.audience) && allowsContext(user, run.context) ? found : undefined;
  }
}

type Found = { readonly run: Run; readonly address: EffectAddress; readonly audience: TaskAudience } & (
  { readonly task: TaskView; readonly how?: undefined } | { readonly task?: undefined; readonly how: string }
);

function lookUp(run: Run, address: EffectAddress): Found | undefined {
  const open = findPending(run, address.effectId);
  const task = open?.kind === 'task' && viewTask(run, open);
  if (task) return { run, address, audience: task, task };

  const closed = run.closedTasks.find(({ id }) => id === address.effectId);
  if (!closed) return undefined;
  // A closed task no longer says what it asked. Its starter learns only how it closed, as the run's history tells.
  const { startedBy } = run.start;
  const toStarter = (startedBy !== undefined && closed.groups.includes(starterGroup(startedBy))) || undefined;
  return { run, address, audience: { groups: closed.groups, startedBy, toStarter }, how: closed.how };
}

/** Where the index has the user's tasks, or those among them of the groups that they ask for. */
function groupsToList(user: TaskUser, asked?: readonly string[]): Pick<TaskQuery, 'groups' | 'ownGroup'> {
  const groups = user.oversees ? undefined : user.groups;
  const ownGroup = user.starter === undefined ? undefined : starterGroup(user.starter);
  if (!asked) return { groups, ownGroup };
  return { groups: asked.filter((group) => group === ownGroup || (groups?.includes(group) ?? true)) };
}

/** A stream tells of the tasks that the user's list has, or had until this event. */
function concerns(user: TaskUser, { task, formerGroups = [] }: TaskEvent): boolean {
  const audience = { ...task, groups: [...task.groups, ...formerGroups] };
  return isPersonal(audience) ? task.startedBy === user.starter : maySeeTask(user, audience);
}

/** The inbox checks the group again as it appends, in case the task is reassigned meanwhile. */
function entitlement(id: string, user: TaskUser, audience: TaskAudience): string | undefined {
  if (mayDecideTask(user, audience)) return user.groups && entitlingGroup(user, audience);
  throw new PawlError(
    'FORBIDDEN',
    `Task ${id} is for ${audience.groups.join(', ')}, and you are in none of these groups.`,
  );
}

/** A task's schema never changes, so what fits it now still does when the inbox gets it. */
function checkFit(task: TaskView, action: TaskAction, { args, value = null }: Given): void {
  const refuse = (what: string, problems: string[]): void => {
    if (problems.length > 0) throw invalidInput(`${what} the task's schema: ${problems.join('; ')}`);
  };
  if (isToStarter(task)) {
    if (action === 'reply') parseRequest(replyToAgent, { value });
  } else if (task.kind !== 'approval') {
    if (action === 'reply') refuse('value does not fit', validate(task.schema, value));
  } else if (args && task.mode === 'before') refuse('args do not fit', validateArguments(task.schema, args));
}
