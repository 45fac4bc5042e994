import type { Json, JsonObject, Page, Task } from '@pawl/client';
import {
  escapeHidden,
  isToStarter,
  jsonWithMarkers,
  starterQuestionOf,
  toolOf,
  type ReviewedCall,
} from '@pawl/kernel';
import { commandFor, excerpt, fields, oneLine, table } from '../terminal/text.ts';
import { describeFailure } from './run.ts';

type CallTask = Exclude<Task, { kind: 'input' }>;

const ASKS = { input: 'an answer', 'unknown-outcome': 'unknown outcome' };
const LISTED_QUESTION_CHARS = 60;

export function headline(task: Task): string {
  if (task.kind === 'input') return task.toStarter ? 'The agent has a question' : 'The run needs an answer';
  if (task.kind === 'approval' && task.calls)
    return `${task.calls.length} calls need approval: they have already run`;
  return `${task.call.tool} ${task.kind === 'approval' ? 'needs approval' : 'has an unknown outcome'}: ${timing(task)}`;
}

/** What a person most needs to know of the call: whether saying no still prevents anything. */
function timing(task: CallTask): string {
  if (task.kind === 'unknown-outcome') return 'it may or may not have run';
  return task.mode === 'before' ? 'it has not run yet' : 'it has already run';
}

/** The commands that close a task. */
export function howToDecide(task: Task): string {
  const { id, kind, revision } = task;
  const command = (action: string): string =>
    commandFor(`tasks ${action}${revision > 1 ? ` --revision ${revision}` : ''}`, id);
  if (kind === 'approval') return `${command('approve')}\n${command('reject')}`;
  if (kind === 'input') return command(isToStarter(task) ? 'reply --text TEXT' : 'reply --value JSON');
  return fields({
    'run it again': command('approve'),
    'supply its result': command('reply --value JSON'),
    'fail it': command('reject'),
  });
}

export function describeApprovals({ approvals, approvalsRequired }: Task): string | undefined {
  const people = approvals.length > 0 ? ` (${approvals.map(({ by }) => by).join(', ')})` : '';
  return approvalsRequired === undefined ? undefined : `${approvals.length} of ${approvalsRequired}${people}`;
}

/** The call in full. Nobody should approve what they were not shown. */
export function describeCall(task: Task): string {
  return escapeHidden(fields(callFields(task)));
}

export function describeTask(task: Task): string {
  return escapeHidden(
    fields({
      id: task.id,
      run: task.runId,
      ...(task.kind !== 'input' && originFields(task)),
      ...callFields(task),
      created: task.createdAt,
      choices: task.kind === 'approval' ? undefined : howToDecide(task),
    }),
  );
}

export function describeTasks({ items }: Page<Task>): string {
  if (items.length === 0) return 'No open tasks.';
  return table([
    ['ID', 'TOOL', 'ASKS', 'GROUPS', 'CLAIMED BY', 'EXPIRES'],
    ...items.map((task) => [
      task.id,
      task.kind === 'approval' && task.calls ? `${task.calls.length} calls` : (toolOf(task) ?? '-'),
      whatItAsks(task),
      task.groups.join(','),
      task.claimedBy ?? '-',
      task.expiresAt ?? '-',
    ]),
  ]);
}

function whatItAsks(task: Task): string {
  if (task.kind === 'approval') return `approval ${task.mode}`;
  const question = starterQuestionOf(task);
  return question ? `“${excerpt(escapeHidden(question.text), LISTED_QUESTION_CHARS)}”` : ASKS[task.kind];
}

type Fields = Record<string, string | undefined>;

function originFields(task: CallTask): Fields {
  const { agent, prompt, text }: JsonObject = task.payload;
  return {
    agent: textOf(agent),
    prompt: textOf(prompt),
    'model said': textOf(text),
    tool: task.kind === 'approval' && task.calls ? undefined : task.call.tool,
    ...(task.kind === 'approval'
      ? { mode: `${task.mode}: ${timing(task)}` }
      : { outcome: `unknown: ${timing(task)}` }),
  };
}

function callFields(task: Task): Fields {
  const { context, groups, claimedBy, expiresAt, escalatesAt, revision } = task;
  return {
    ...questionFields(task),
    context: Object.keys(context).length > 0 ? jsonOf(context) : undefined,
    groups: groups.join(', '),
    revision: revision > 1 ? String(revision) : undefined,
    approvals: describeApprovals(task),
    'claimed by': claimedBy,
    escalates: escalatesAt,
    expires: expiresAt,
  };
}

function questionFields(task: Task): Fields {
  const asked = starterQuestionOf(task);
  if (asked)
    return { question: asked.text, options: asked.options.map((each) => `- ${oneLine(each)}`).join('\n') };
  switch (task.kind) {
    case 'input':
      return { question: textOf(task.payload) ?? jsonOf(task.payload), schema: jsonOf(task.schema) };
    case 'approval':
      if (!task.calls) return reviewedFields(task.call);
      return Object.fromEntries(
        task.calls.map((call, index) => [
          `call ${index + 1}`,
          `${call.tool}\n${fields(reviewedFields(call))}`,
        ]),
      );
    case 'unknown-outcome': {
      const { reason, idempotencyKey } = task.payload;
      return { arguments: jsonOf(task.call.args), reason, 'idempotency key': idempotencyKey };
    }
  }
}

function reviewedFields({ args, result, error }: ReviewedCall): Fields {
  return { arguments: jsonOf(args), result: jsonOf(result), error: error && describeFailure(error) };
}

const SHORT_JSON = 60;

function jsonOf(value: Json | undefined): string | undefined {
  if (value === undefined) return undefined;
  const compact = jsonWithMarkers(value);
  return compact.length <= SHORT_JSON ? compact : jsonWithMarkers(value, 2);
}

function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
