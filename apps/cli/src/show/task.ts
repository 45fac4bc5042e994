import type { Json, JsonObject, Page, Task } from '@pawl/client';
import { commandFor, fields, table } from '../terminal/text.ts';
import { describeFailure } from './run.ts';

/** What a person most needs to know of the call: whether saying no still prevents anything. */
export function timing(task: Task): string {
  if (task.kind === 'unknown-outcome') return 'it may or may not have run';
  return task.mode === 'before' ? 'it has not run yet' : 'it has already run';
}

/** The commands that close a task. */
export function howToDecide({ id, kind }: Task): string {
  const [approve, reject] = [commandFor('tasks approve', id), commandFor('tasks reject', id)];
  if (kind === 'approval') return `${approve}\n${reject}`;
  return fields({
    'run it again': approve,
    'supply its result': commandFor('tasks reply --value JSON', id),
    'fail it': reject,
  });
}

/** The call in full. Nobody should approve what they were not shown. */
export function describeCall(task: Task): string {
  return fields(callFields(task));
}

export function describeTask(task: Task): string {
  const { agent, prompt, text }: JsonObject = task.payload;
  return fields({
    id: task.id,
    run: task.runId,
    agent: textOf(agent),
    prompt: textOf(prompt),
    'model said': textOf(text),
    tool: task.call.tool,
    ...(task.kind === 'approval'
      ? { mode: `${task.mode}: ${timing(task)}` }
      : { outcome: `unknown: ${timing(task)}` }),
    ...callFields(task),
    created: task.createdAt,
    choices: task.kind === 'unknown-outcome' ? howToDecide(task) : undefined,
  });
}

export function describeTasks({ items }: Page<Task>): string {
  if (items.length === 0) return 'No open tasks.';
  return table([
    ['ID', 'TOOL', 'ASKS', 'GROUPS', 'CLAIMED BY', 'EXPIRES'],
    ...items.map((task) => [
      task.id,
      task.call.tool,
      task.kind === 'approval' ? `approval ${task.mode}` : 'unknown outcome',
      task.groups.join(','),
      task.claimedBy ?? '-',
      task.expiresAt ?? '-',
    ]),
  ]);
}

function callFields(task: Task): Record<string, string | undefined> {
  const { call, context, groups, claimedBy, expiresAt } = task;
  return {
    arguments: jsonOf(call.args),
    ...(task.kind === 'approval'
      ? { result: jsonOf(task.call.result), error: task.call.error && describeFailure(task.call.error) }
      : { reason: task.payload.reason, 'idempotency key': task.payload.idempotencyKey }),
    context: Object.keys(context).length > 0 ? jsonOf(context) : undefined,
    groups: groups.join(', '),
    'claimed by': claimedBy,
    expires: expiresAt,
  };
}

const SHORT_JSON = 60;

function jsonOf(value: Json | undefined): string | undefined {
  if (value === undefined) return undefined;
  const compact = JSON.stringify(value);
  return compact.length <= SHORT_JSON ? compact : JSON.stringify(value, null, 2);
}

function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
