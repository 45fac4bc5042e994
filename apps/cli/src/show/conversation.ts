import type { Conversation, ConversationCall, ConversationItem } from '@pawl/client';
import { fileMarker } from '@pawl/kernel';
import { excerpt, fields, oneLine, printable } from '../terminal/text.ts';

const ARGS_CHARS = 200;

export function describeConversation({ id, ref, context, items }: Conversation): string {
  const header = fields({
    Conversation: oneLine(id),
    Agent: ref,
    Context: Object.keys(context).length > 0 ? oneLine(JSON.stringify(context)) : undefined,
  });
  return [header, ...items.map(describeItem)].join('\n\n');
}

/** Each line of what was said is behind a bar, so that it cannot pass for a heading or a call. */
function describeItem({
  at,
  role,
  by,
  runId,
  waiting,
  text,
  files = [],
  calls = [],
  question,
}: ConversationItem): string {
  const heading = [
    at,
    by === undefined ? role : `${role} (${by})`,
    `run ${runId}`,
    waiting ? 'waits in line' : '',
  ];
  const notes = [
    ...files.map(fileMarker),
    ...calls.map(describeCall),
    ...(question?.options ? [`Options: ${JSON.stringify(question.options)}`] : []),
    ...(question?.open ? [`Waits for an answer: task ${question.taskId}`] : []),
  ];
  return [
    heading.map(oneLine).join('  ').trimEnd(),
    ...(text === '' ? [] : [printable(text).replace(/^/gm, '  | ')]),
    ...notes.map((note) => `  ${oneLine(note)}`),
  ].join('\n');
}

function describeCall({ tool, args, status, taskId, error }: ConversationCall): string {
  const shown = args ? excerpt(JSON.stringify(args), ARGS_CHARS) : '…';
  const detail = taskId === undefined ? status === 'failed' && error?.code : `task ${taskId}`;
  return `${tool} ${shown}: ${status}${detail ? ` (${detail})` : ''}`;
}
