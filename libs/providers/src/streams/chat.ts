import { z } from 'zod';
import { anyJson, label, parseBody, withoutNulls } from '../adapters/body.ts';
import { embeddedFailure } from '../http-failure.ts';
import type { Streaming } from './stream.ts';

const Piece = z.looseObject({ type: z.string() });
const Call = z.object({
  index: z.int().nullish(),
  id: label,
  function: z.object({ name: label, arguments: anyJson }).nullish(),
  extra_content: anyJson,
});
const Delta = z.object({
  content: z.union([z.string(), z.array(Piece)]).nullish(),
  refusal: label,
  reasoning_content: label,
  reasoning: label,
  reasoning_details: z.array(Piece).nullish(),
  tool_calls: z.array(Call).nullish(),
});
const Chunk = z.object({
  id: label,
  model: label,
  usage: anyJson,
  x_groq: z.object({ usage: anyJson, error: anyJson }).nullish(),
  choices: z
    .array(
      z.object({
        finish_reason: label,
        native_finish_reason: label,
        error: anyJson,
        usage: anyJson,
        delta: Delta.nullish(),
      }),
    )
    .nullish(),
});
type Piece = z.infer<typeof Piece>;
type Call = z.infer<typeof Call>;
type Delta = z.infer<typeof Delta>;

export const streaming: Streaming = {
  ask: ({ path, body }) => ({
    path,
    body: { ...body, stream: true, stream_options: { include_usage: true } },
  }),

  assemble() {
    const deltas: Delta[] = [];
    let completion: object = {};
    let ending: object | undefined;
    return {
      add(event) {
        if (event.object === 'error') throw embeddedFailure(event);
        const { choices, x_groq: groq, ...rest } = parseBody(Chunk, event);
        const { finish_reason, native_finish_reason, delta, ...choice } = choices?.[0] ?? {};
        const error = choice.error ?? event.error ?? groq?.error;
        if (error) throw embeddedFailure(error);
        const usage = rest.usage ?? groq?.usage ?? choice.usage;
        completion = { ...completion, ...withoutNulls({ ...rest, usage }) };
        if (finish_reason) ending = { finish_reason, native_finish_reason };
        if (delta) deltas.push(delta);
        return piecesOf(delta?.content)
          .map(({ type, text }) => (type === 'text' && typeof text === 'string' ? text : ''))
          .join('');
      },
      body: (saidDone) =>
        ending || saidDone
          ? { ...completion, choices: [{ ...ending, message: messageOf(deltas) }] }
          : undefined,
    };
  },
};

function messageOf(deltas: readonly Delta[]): object {
  const joined = (field: 'content' | 'refusal' | 'reasoning_content' | 'reasoning'): string | undefined => {
    const texts = deltas.map((delta) => delta[field]).filter((text) => typeof text === 'string');
    return texts.length > 0 ? texts.join('') : undefined;
  };
  const details = merged(deltas.flatMap((delta) => delta.reasoning_details ?? []));
  return {
    content: deltas.some(({ content }) => Array.isArray(content))
      ? merged(deltas.flatMap(({ content }) => piecesOf(content)))
      : joined('content'),
    refusal: joined('refusal'),
    reasoning_content: joined('reasoning_content'),
    reasoning: joined('reasoning'),
    reasoning_details: details.length > 0 ? details : undefined,
    tool_calls: callsOf(deltas.flatMap((delta) => delta.tool_calls ?? [])),
  };
}

function piecesOf(content: Delta['content']): Piece[] {
  if (Array.isArray(content)) return content;
  return content ? [{ type: 'text', text: content }] : [];
}

/** Joins the neighbours that are pieces of one text. Its signature comes with the last of them. */
function merged(pieces: readonly Piece[]): Piece[] {
  const wholes: Piece[] = [];
  for (const piece of pieces) {
    const last = wholes.at(-1);
    const field = ['text', 'summary'].find((name) => typeof last?.[name] === 'string');
    if (last?.type === piece.type && last.index === piece.index && field && !last.signature) {
      Object.assign(last, withoutNulls(piece), { [field]: [last[field], piece[field]].join('') });
    } else wholes.push({ ...piece });
  }
  return wholes;
}

/** Some servers give every call the same index, or none. There, another name, or a name under a new id or none, opens the next. */
function callsOf(pieces: readonly Call[]): object[] {
  const calls: Call[][] = [];
  const open = new Map<Call['index'], Call[]>();
  for (const piece of pieces) {
    let call = open.get(piece.index);
    const [name, openName] = [piece.function?.name, call?.[0]?.function?.name];
    const continues = piece.id ? piece.id === call?.[0]?.id : piece.index != null;
    if (!call || (name && (!continues || (openName && name !== openName)))) {
      calls.push((call = []));
      open.set(piece.index, call);
    }
    call.push(piece);
  }
  return calls.map((call) => {
    const args = call.map((piece) => piece.function?.arguments ?? '');
    return {
      id: call.find(({ id }) => id)?.id,
      function: {
        name: call.find((piece) => piece.function?.name)?.function?.name,
        arguments: joinArguments(args.map((arg) => (typeof arg === 'string' ? arg : JSON.stringify(arg)))),
      },
      extra_content: call.find(({ extra_content }) => extra_content)?.extra_content,
    };
  });
}

/** Some servers open with `{}` before the real arguments, and some close with all of them once more. */
function joinArguments(pieces: readonly string[]): string {
  const written = pieces.filter(Boolean);
  if (written.length > 1 && written[0] === '{}' && written[1]?.startsWith('{')) written.shift();
  const [before, last = ''] = [written.slice(0, -1).join(''), written.at(-1)];
  return before === last ? last : before + last;
}
