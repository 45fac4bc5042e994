import type { Failure, Page, Run, RunSummary, Usage } from '@pawl/client';
import { isAgentRun, totalTokens, type Incident } from '@pawl/kernel';
import { fields, table } from '../terminal/text.ts';
import { describeLoad, type Queue } from './fleet.ts';
import { describePause } from './pause.ts';

export function describeUsage({ inputTokens, outputTokens, cost, estimated }: Usage): string {
  return `${inputTokens} tokens in, ${outputTokens} out${cost === undefined ? '' : `, cost ${describeCost(cost)}`}${estimated ? ' (estimated)' : ''}`;
}

/** Never with an exponent, however small. */
function describeCost(cost: number): string {
  return cost.toLocaleString('en', { useGrouping: false, maximumSignificantDigits: 15 });
}

export function describeContext(context: RunSummary['context'] = {}): string {
  return Object.entries(context)
    .map(([key, value]) => `${key}=${value}`)
    .join(' ');
}

export function describeFailure({ code, reason, message }: Failure): string {
  return `${code}${reason ? ` (${reason})` : ''}: ${message}`;
}

/** An agent's text, and any other run's output as JSON. */
export function answerOf({ type, output }: Run): string {
  return isAgentRun(type) && typeof output?.text === 'string' ? output.text : JSON.stringify(output);
}

/** `queues` are the fleet's, where they can be seen. */
export function describeRun(run: Run, queues: readonly Queue[]): string {
  const { waitingOn, output } = run;
  return fields({
    id: run.id,
    type: run.type,
    ref: run.ref,
    status: run.status,
    'started by': run.startedBy,
    conversation: run.conversationId,
    'answered by': run.answeredBy,
    context: run.context && describeContext(run.context),
    parent: run.parentId,
    'forked from': run.forkedFrom && `${run.forkedFrom.runId} at ${run.forkedFrom.seq}`,
    created: run.createdAt,
    ended: run.endedAt,
    usage: describeUsage(run.usage),
    'waiting on':
      waitingOn &&
      [
        ...(waitingOn.paused ? [describePause(waitingOn.paused)] : []),
        ...waitingOn.tasks.map((id) => `task ${id}`),
        ...waitingOn.children.map((id) => `run ${id}`),
        ...waitingOn.queues.map((name) => describeQueue(name, queues)),
        ...waitingOn.resources.map((uri) => `resource ${uri}`),
        ...waitingOn.timers.map(({ id, dueAt }) => `timer ${id}, due ${dueAt}`),
      ].join('\n'),
    warnings: run.warnings?.join('\n'),
    incident: run.incident && describeIncident(run.incident),
    error: run.error && describeFailure(run.error),
    answer: output && answerOf(run),
  });
}

export function describeRuns({ items }: Page<RunSummary>): string {
  if (items.length === 0) return 'No runs.';
  const priced = items.some(({ usage }) => usage.cost !== undefined);
  const keyed = items.some(({ context }) => context);
  return table([
    [
      'ID',
      'REF',
      'STATUS',
      'CREATED',
      'TOKENS',
      ...(priced ? ['COST'] : []),
      ...(keyed ? ['CONTEXT'] : []),
      'PROBLEM',
    ],
    ...items.map(({ id, ref = '-', status, createdAt, usage, context, error, incident }) => [
      id,
      ref,
      status,
      createdAt,
      String(totalTokens(usage)),
      ...(priced ? [usage.cost === undefined ? '-' : describeCost(usage.cost)] : []),
      ...(keyed ? [describeContext(context) || '-'] : []),
      error?.code ?? (incident ? `incident: ${incident.code}` : ''),
    ]),
  ]);
}

function describeQueue(name: string, queues: readonly Queue[]): string {
  const queue = queues.find((each) => each.name === name);
  return queue ? `queue ${name}: ${describeLoad(queue, queues)}` : `queue ${name}`;
}

function describeIncident(incident: Incident): string {
  const next = incident.retryAt === undefined ? '' : `, the next at ${incident.retryAt}`;
  return `${describeFailure(incident)}\n${incident.attempts} attempts${next}`;
}
