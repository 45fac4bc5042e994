import type { Failure, Page, Run, RunSummary, Usage } from '@pawl/client';
import { isAgentRun, totalTokens, type Incident } from '@pawl/kernel';
import { fields, table } from '../terminal/text.ts';

export function describeUsage({ inputTokens, outputTokens, cost }: Usage): string {
  return `${inputTokens} tokens in, ${outputTokens} out${cost === undefined ? '' : `, cost ${cost}`}`;
}

export function describeFailure({ code, reason, message }: Failure): string {
  return `${code}${reason ? ` (${reason})` : ''}: ${message}`;
}

/** An agent's text, and any other run's output as JSON. */
export function answerOf({ type, output }: Run): string {
  return isAgentRun(type) && typeof output?.text === 'string' ? output.text : JSON.stringify(output);
}

export function describeRun(run: Run): string {
  const { waitingOn, output } = run;
  return fields({
    id: run.id,
    type: run.type,
    ref: run.ref,
    status: run.status,
    'started by': run.startedBy,
    conversation: run.conversationId,
    parent: run.parentId,
    'forked from': run.forkedFrom && `${run.forkedFrom.runId} at ${run.forkedFrom.seq}`,
    created: run.createdAt,
    ended: run.endedAt,
    usage: describeUsage(run.usage),
    'waiting on':
      waitingOn &&
      [
        ...waitingOn.tasks.map((id) => `task ${id}`),
        ...waitingOn.children.map((id) => `run ${id}`),
        ...waitingOn.queues.map((name) => `queue ${name}`),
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
  return table([
    ['ID', 'REF', 'STATUS', 'CREATED', 'TOKENS', 'PROBLEM'],
    ...items.map(({ id, ref = '-', status, createdAt, usage, error, incident }) => [
      id,
      ref,
      status,
      createdAt,
      String(totalTokens(usage)),
      error?.code ?? (incident ? `incident: ${incident.code}` : ''),
    ]),
  ]);
}

function describeIncident(incident: Incident): string {
  const next = incident.retryAt === undefined ? '' : `, the next at ${incident.retryAt}`;
  return `${describeFailure(incident)}\n${incident.attempts} attempts${next}`;
}
