import type { Journal } from '@pawl/client';
import { iso, jsonWithMarkers, promptText, starterQuestionOf, toolOf } from '@pawl/kernel';
import type { KnownEvent } from '../follow/narrator.ts';
import { commandFor, excerpt, table } from '../terminal/text.ts';
import { describeFailure } from './run.ts';

const DETAIL_CHARS = 70;

/** A row for each event. Only the first of a step shows the time, which makes the steps stand out. */
export function describeSteps({ runId, entries }: Journal): string {
  let seq = entries[0]?.snapshot?.seq ?? 0;
  const rows = entries.flatMap(({ at, events }) =>
    events.map((event, index) => [
      String((seq += 1)),
      index === 0 ? iso(at) : '',
      event.type,
      excerpt(detailOf(event as KnownEvent), DETAIL_CHARS),
    ]),
  );
  const hint = `To go on from the end of an event's step, as a new run: ${commandFor('runs fork --at SEQ', runId)}`;
  return `${table([['SEQ', 'STEP', 'EVENT', 'DETAIL'], ...rows])}\n\n${hint}`;
}

function detailOf({ type, data }: KnownEvent): string {
  switch (type) {
    case 'run.started':
    case 'run.forked':
      return `${data.ref ?? data.start.type} as ${data.start.id}`;
    case 'model.requested':
      return data.model;
    case 'agent.turn':
      return `turn ${data.turn}${data.response.text && `: ${data.response.text}`}`;
    case 'agent.compacted':
      return `from about ${data.tokensBefore} tokens to ${data.tokensAfter}`;
    case 'tool.requested':
      return `${data.tool} ${jsonWithMarkers(data.args)}`;
    case 'tool.completed':
      return `${data.tool} ${jsonWithMarkers(data.result)}`;
    case 'child.started':
      return jsonWithMarkers(data.input);
    case 'child.completed':
    case 'run.completed':
      return jsonWithMarkers(data.output);
    case 'task.opened':
      return `${data.question.kind} ${toolOf(data.question) ?? starterQuestionOf(data.question)?.text ?? ''}`;
    case 'message.joined':
      return `${data.runId}: ${promptText(data.prompt)}`;
    case 'message.replied':
    case 'message.skipped':
    case 'run.interrupted':
    case 'run.merged':
      return data.runId;
    case 'agent.rejected':
      return data.text;
    case 'call.held':
      return `${data.id} waits for ${data.panel.groups.join(', ')}`;
    case 'call.paused':
      return `${data.id} by the pause of ${data.pause.target}`;
    case 'task.decided':
      return `${data.verdict} by ${data.by}`;
    case 'workflow.entered':
      return `${data.frame} ${data.node}`;
    case 'workflow.wrote':
      return `${data.key} ${jsonWithMarkers(data.value)}`;
    case 'workflow.left':
      return `${data.label} → ${data.to}`;
    case 'run.warned':
      return data.message;
    case 'timer.armed':
    case 'timer.fired':
    case 'effect.cancelled':
      return data.id;
    default:
      return 'error' in data && data.error ? describeFailure(data.error) : '';
  }
}
