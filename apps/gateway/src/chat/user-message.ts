import type { FilePart, Part, Prompt } from '@pawl/kernel';
import { invalidInput } from '@pawl/protocol';
import type { ChatRequest } from '../contract/operations/chat.ts';

type SentPart = ChatRequest['messages'][number]['parts'][number];

const DATA_URL_HEAD = /^data:([^;,]{0,255})(?:;[^,]{0,255})?;base64,/i;

/** The id and the content of the request's last message. Throws `INVALID_INPUT` unless that is a user's. */
export function newMessageOf({ messages }: ChatRequest): { id: string; prompt: Prompt } {
  const message = messages.at(-1);
  if (message?.role !== 'user') {
    throw invalidInput(
      "The last message must be the user's. Pawl keeps the history, makes the tool calls, and takes approvals only from approvers.",
    );
  }
  const parts = message.parts.flatMap(contentOf);
  if (parts.length === 0) throw invalidInput('The message has no text and no file.');
  const texts = parts.flatMap((part) => (part.type === 'text' ? part.text : []));
  return { id: message.id, prompt: texts.length === parts.length ? texts.join('\n') : parts };
}

function contentOf(part: SentPart): Part[] {
  if (part.type === 'file') return [fileOf(part)];
  if (part.type !== 'text') return [];
  if (typeof part.text !== 'string') throw invalidInput('A text part of the message has no text.');
  return /\S/.test(part.text) ? [{ type: 'text', text: part.text }] : [];
}

function fileOf({ url, mediaType, filename }: SentPart): FilePart {
  const head = typeof url === 'string' ? DATA_URL_HEAD.exec(url) : null;
  if (!head) throw invalidInput("A file's url must be a data: URL in base64. Pawl fetches no other.");
  return {
    type: 'file',
    mediaType: typeof mediaType === 'string' && mediaType !== '' ? mediaType : (head[1] ?? ''),
    data: head.input.slice(head[0].length),
    ...(typeof filename === 'string' && filename !== '' && { name: filename }),
  };
}
