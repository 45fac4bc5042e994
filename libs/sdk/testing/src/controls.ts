import type { StartRequest } from '@pawl/client';
import { parseEffectKey, PawlError, type RunView } from '@pawl/kernel';
import { ConversationsApi, journalDocument, RunsApi, SignalsApi, TasksApi, type Core } from '@pawl/runtime';
import pLimit from 'p-limit';
import type { ManualClock } from '@pawl/ports';
import { z } from 'zod';
import type { Activity } from './activity.ts';
import { check } from './check.ts';
import { millisecondsIn } from './duration.ts';
import type { TestApproval, TestPawl, TestReply, TestStart, TestWorkflowStart } from './test-pawl.ts';

const USER = 'test';
const replySchema = z.object({ value: z.json('expected any JSON, or null') }, 'expected { value }');

/** What a test does to the running services. */
export function controls(
  core: Core,
  activity: Activity,
  clock: ManualClock,
  stop: () => Promise<void>,
): TestPawl {
  const runs = new RunsApi(core);
  const tasks = new TasksApi(core);
  const signals = new SignalsApi(core);
  const conversations = new ConversationsApi(core);
  const oneAtATime = pLimit(1);
  let closing: Promise<void> | undefined;

  /** Through JSON, as a caller would get it: a copy, without the keys that are unset. */
  async function read<T>(query: () => Promise<T>): Promise<T> {
    if (closing) throw closed();
    return JSON.parse(JSON.stringify(await query())) as T;
  }

  const get = (runId: string): Promise<RunView> => read(() => runs.get(runId));

  async function decide(
    taskId: string,
    action: 'approve' | 'reject' | 'revise' | 'reply',
    { by = USER, comment, args, value }: Partial<TestApproval & TestReply> = {},
  ): Promise<RunView> {
    const { revision } = (await read(() => tasks.get(taskId)).catch(() => undefined)) ?? {};
    await activity.afterRequest(() => tasks.decide(taskId, action, { by, comment, revision, args, value }));
    return rootOf(parseEffectKey(taskId)?.runId ?? taskId);
  }

  async function rootOf(runId: string): Promise<RunView> {
    const run = await get(runId);
    return run.rootId === undefined ? run : get(run.rootId);
  }

  async function advance(ms: number): Promise<void> {
    const target = clock.now() + ms;
    if (Number.isNaN(new Date(target).getTime())) {
      throw new PawlError('INVALID_INPUT', 'The duration leads past the last time that a Date can hold.');
    }
    while (clock.now() < target) {
      await activity.whenStill(() => clock.jumpTo(Math.min(activity.nextDue(), target)));
    }
    await activity.whenStill(() => undefined);
  }

  function close(): Promise<void> {
    activity.fail(closed());
    return (closing ??= stop());
  }

  return {
    clock: {
      now: () => new Date(clock.now()),
      advance: (duration) => oneAtATime(() => advance(millisecondsIn(duration))),
    },
    async run(start) {
      const { run } = await activity.afterRequest(() => runs.start(nested(start), USER));
      return get(run.id);
    },
    get,
    events: (runId) => read(() => runs.history(runId)),
    journal: (runId) => read(async () => journalDocument(runId, await runs.journal(runId))),
    conversation: (id, query = {}) => read(() => conversations.get(id, query, { mayRead: () => true })),
    tasks: (runId) => read(async () => tasks.ofRun((await runs.get(runId)).id)),
    approve: (taskId, decision) => decide(taskId, 'approve', decision),
    reject: (taskId, decision) => decide(taskId, 'reject', decision),
    revise: (taskId, decision) => decide(taskId, 'revise', decision),
    async reply(taskId, reply) {
      check('The reply', replySchema, reply);
      return decide(taskId, 'reply', reply);
    },
    async signal(signal) {
      const heard = await activity.afterRequest(() => signals.send(signal, { name: USER }));
      const roots = await Promise.all(heard.runs.map(rootOf));
      return [...new Map(roots.map((run) => [run.id, run])).values()];
    },
    async retry(runId) {
      await activity.afterRequest(() => runs.retry(runId, USER));
      return get(runId);
    },
    async cancel(runId) {
      await activity.afterRequest(() => runs.cancel(runId, USER));
      return get(runId);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

function nested(start: TestStart | TestWorkflowStart | StartRequest): object {
  if ('input' in start && !('agentRef' in start)) return start;
  const isWorkflow = !('agentRef' in start) && ('workflowRef' in start || 'workflow' in start);
  const {
    type = isWorkflow ? 'workflow:run' : 'agent:run',
    id,
    context,
    conversationId,
    whenBusy,
    ...input
  } = start;
  return { type, id, context, conversationId, ...(whenBusy !== undefined && { whenBusy }), input };
}

function closed(): PawlError {
  return new PawlError('CLOSED', 'This test Pawl is closed. Await each of its calls before close().');
}
