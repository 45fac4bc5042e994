import type {
  ApprovalOptions,
  DecisionOptions,
  DefinitionFile,
  Page,
  Publication,
  Reply,
  Run,
  RunEvent,
  StartRequest,
  Task,
  TaskDecision,
} from '@pawl/client';
import { Unavailable } from '@pawl/ports';
import { parseRequest } from '@pawl/protocol';
import { DefinitionsApi, RunsApi, TasksApi } from '@pawl/runtime';
import { z } from 'zod';
import type { Context, Perform } from './application.ts';
import type { PawlOptions } from './options.ts';
import { requireSdk } from './require-sdk.ts';

/** Who acts. The application has authenticated them. */
export interface Actor {
  readonly by: string;
}

/** With `groups`, they decide only the tasks of those, and the questions that their own runs put to them. */
export interface Approver extends Actor {
  readonly groups?: readonly string[];
}

export interface TaskFilter {
  /** Finds the tasks of this run and of its descendants. */
  readonly runId?: string;
  readonly groups?: readonly string[];
  /** Finds the questions that agents have put to this starter, beside the tasks of any `groups`. */
  readonly starter?: string;
  /** By default, 50. */
  readonly limit?: number;
  readonly cursor?: string;
}

/** Pawl inside a DBOS application. Methods throw a `PawlError`, and in a workflow each is one step. */
export interface DbosPawl {
  /** Starts a run, and gives it once it has ended. */
  run(start: StartRequest, starter?: Actor): Promise<Run>;
  publish(definition: DefinitionFile & { readonly stage?: boolean }): Promise<Publication>;
  readonly runs: {
    start(start: StartRequest, starter?: Actor): Promise<Run>;
    get(id: string): Promise<Run>;
    /** Gives the run once it has ended. */
    wait(id: string): Promise<Run>;
    events(id: string): Promise<RunEvent[]>;
    cancel(id: string, actor: Actor): Promise<Run>;
    /** Makes the incidents of a run and its descendants try again now. */
    retry(id: string, actor: Actor): Promise<Run>;
  };
  readonly tasks: {
    list(filter?: TaskFilter): Promise<Page<Task>>;
    approve(id: string, decision: Approver & ApprovalOptions): Promise<TaskDecision>;
    reject(id: string, decision: Approver & DecisionOptions): Promise<TaskDecision>;
    revise(id: string, decision: Approver & DecisionOptions): Promise<TaskDecision>;
    reply(id: string, decision: Approver & Reply): Promise<TaskDecision>;
  };
}

const APPLICATION: Actor = { by: 'application' };

const text = z.string('must be a string');
const groups = z.array(text, 'must be a list').optional();
const actor = z.looseObject({ by: z.string('must name who acts').min(1, 'must name who acts') });
const decision = actor
  .extend({
    groups,
    comment: text.optional(),
    revision: z.int('must be a whole number').optional(),
    args: z.looseObject({}, 'must be a JSON object').optional(),
    value: z.unknown().optional(),
  })
  .strict();
const filter = z.strictObject({
  runId: text.optional(),
  groups,
  starter: text.optional(),
  limit: z.int('must be a whole number').min(1, 'must be at least 1').default(50),
  cursor: text.optional(),
});

/** Adds Pawl's workflow to this process's DBOS. Await it once, before `DBOS.launch()`. */
export async function registerPawl(options: PawlOptions = {}): Promise<DbosPawl> {
  await requireSdk('pawl/dbos');
  const perform = await (await import('./application.ts')).attachToApplication(options);
  return {
    run: (request, starter) =>
      perform('run', async (context) => waitForEnd(context, (await start(context, request, starter)).id)),
    publish: (definition) => perform('publish', ({ core }) => new DefinitionsApi(core).publish(definition)),
    runs: runMethods(perform),
    tasks: taskMethods(perform),
  };
}

function runMethods(perform: Perform): DbosPawl['runs'] {
  const command = (name: 'cancel' | 'retry') => (id: string, who: Actor) =>
    perform(name, ({ core }) => new RunsApi(core)[name](id, parseRequest(actor, who).by));
  return {
    start: (request, starter) => perform('start', (context) => start(context, request, starter)),
    get: (id) => perform('get', ({ core }) => new RunsApi(core).get(id)),
    wait: (id) => perform('wait', (context) => waitForEnd(context, id)),
    events: (id) => perform('events', ({ core }) => new RunsApi(core).history(id)),
    cancel: command('cancel'),
    retry: command('retry'),
  };
}

function taskMethods(perform: Perform): DbosPawl['tasks'] {
  const decide = (action: 'approve' | 'reject' | 'revise' | 'reply') => (id: string, given: Approver) =>
    perform(action, ({ core }) => {
      parseRequest(decision, given);
      const { groups, ...rest } = given;
      return new TasksApi(core).decide(id, action, rest, { groups, starter: rest.by });
    });
  return {
    list: (query = {}) =>
      perform('tasks', ({ core }) => {
        const { groups, starter, ...rest } = parseRequest(filter, query);
        const isEveryone = groups === undefined && starter === undefined;
        return new TasksApi(core).list(
          rest,
          isEveryone ? { starter: APPLICATION.by } : { groups: groups ?? [], starter },
        );
      }),
    approve: decide('approve'),
    reject: decide('reject'),
    revise: decide('revise'),
    reply: decide('reply'),
  };
}

async function start({ core, id }: Context, request: StartRequest, starter = APPLICATION): Promise<Run> {
  const { by } = parseRequest(actor, starter);
  return (await new RunsApi(core).start({ ...request, id: request.id ?? id }, by)).run;
}

async function waitForEnd({ core, signal }: Context, id: string): Promise<Run> {
  const runs = new RunsApi(core);
  await runs.get(id);
  const run = await runs.wait(id, signal);
  if (run.endedAt !== undefined) return run;
  throw new Unavailable(`DBOS has shut down. Run ${id} goes on when it is launched again.`);
}
