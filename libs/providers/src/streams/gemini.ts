import { z } from 'zod';
import { parseBody, withoutNulls } from '../adapters/body.ts';
import { embeddedFailure } from '../http-failure.ts';
import type { Streaming } from './stream.ts';

const Part = z.looseObject({ text: z.string().nullish() });
const Chunk = z.looseObject({
  promptFeedback: z.looseObject({}).nullish(),
  candidates: z
    .array(z.looseObject({ content: z.object({ parts: z.array(Part).nullish() }).nullish() }))
    .nullish(),
});
type Part = z.infer<typeof Part>;

/** Each event is a response of its own, with the next parts. */
export const streaming: Streaming = {
  ask: ({ path, body }) => ({
    path: path.replace(/:generateContent$/, ':streamGenerateContent?alt=sse'),
    body,
  }),

  assemble() {
    const parts: Part[] = [];
    let response: object = {};
    let candidate: object = {};
    let ended = false;
    return {
      add(event) {
        if (event.error) throw embeddedFailure(event.error);
        const { candidates, ...rest } = parseBody(Chunk, event);
        const { content, ...ending } = candidates?.[0] ?? {};
        response = { ...response, ...withoutNulls(rest) };
        candidate = { ...candidate, ...withoutNulls(ending) };
        ended ||= 'finishReason' in candidate || Boolean(rest.promptFeedback?.blockReason);

        let text = '';
        for (const part of content?.parts ?? []) {
          if (!part.thought) text += part.text ?? '';
          append(parts, part);
        }
        return text;
      },
      body: () =>
        ended
          ? { ...response, candidates: [{ ...candidate, content: { role: 'model', parts } }] }
          : undefined,
    };
  },
};

/** Pieces of plain text are joined. A part with a signature must go back as it came. */
function append(parts: Part[], part: Part): void {
  const last = parts.at(-1);
  if (last && isPlain(last) && isPlain(part) && last.thought === part.thought) last.text += part.text;
  else parts.push(part);
}

function isPlain(part: Part): part is Part & { text: string } {
  return (
    typeof part.text === 'string' && Object.keys(part).every((key) => key === 'text' || key === 'thought')
  );
}
