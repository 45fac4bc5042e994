import type { Json, Page, Task } from '@pawl/client';
import { fields, table } from '../terminal/text.ts';
import { describeFailure } from './run.ts';

/** What an approver most needs to know: whether saying no still prevents anything. */
export function timing({ mode }: Task): string {
  return mode === 'before' ? 'it has not run yet' : 'it has already run';
}

/** The call in full. Nobody should approve what they were not shown. */
export function describeCall(task: Task): string {
  return fields(callFields(task));
}

export function describeTask(task: Task): string {
  const { agent, prompt, text } = task.payload;
  return fields({
    id: task.id,
    run: task.runId,
    agent: textOf(agent),
    prompt: textOf(prompt),
    'model said': textOf(text),
    tool: task.call.tool,
    mode: `${task.mode}: ${timing(task)}`,
    ...callFields(task),
    created: task.createdAt,
  });
}

export function describeTasks({ items }: Page<Task>): string {
  if (items.length === 0) return 'No open tasks.';
  return table([
    ['ID', 'TOOL', 'MODE', 'GROUPS', 'CLAIMED BY', 'EXPIRES'],
    ...items.map(({ id, call, mode, groups, claimedBy = '-', expiresAt = '-' }) => [
      id,
      call.tool,
      mode,
      groups.join(','),
      claimedBy,
      expiresAt,
    ]),
  ]);
}

function callFields({
  call,
  context,
  groups,
  claimedBy,
  expiresAt,
}: Task): Record<string, string | undefined> {
  return {
    arguments: jsonOf(call.args),
    result: jsonOf(call.result),
    error: call.error && describeFailure(call.error),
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
