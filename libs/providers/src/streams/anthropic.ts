import type { JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { anyJson, label, parseBody, withoutNulls } from '../adapters/body.ts';
import { parseArguments } from '../adapters/exact-arguments.ts';
import { embeddedFailure } from '../http-failure.ts';
import type { Streaming } from './stream.ts';

const fields = z.looseObject({});
const Start = z.object({ message: z.looseObject({ usage: fields.nullish() }) });
const BlockStart = z.object({ index: z.int(), content_block: fields });
const BlockDelta = z.object({
  index: z.int(),
  delta: z.object({ text: label, thinking: label, signature: label, partial_json: label, citation: anyJson }),
});
const Ending = z.object({ delta: fields, usage: fields.nullish() });

interface Block {
  readonly start: object;
  readonly deltas: z.infer<typeof BlockDelta>['delta'][];
}

export const streaming: Streaming = {
  ask: ({ path, body }) => ({ path, body: { ...body, stream: true } }),

  assemble() {
    const blocks = new Map<number, Block>();
    let message: object = {};
    let usage: JsonObject = {};
    let ended = false;
    return {
      add(event) {
        if (event.type === 'content_block_delta') {
          const { index, delta } = parseBody(BlockDelta, event);
          blocks.get(index)?.deltas.push(delta);
          return delta.text ?? '';
        }
        if (event.type === 'content_block_start') {
          const { index, content_block: start } = parseBody(BlockStart, event);
          blocks.set(index, { start, deltas: [] });
        } else if (event.type === 'message_start') {
          const start = parseBody(Start, event).message;
          message = start;
          usage = withoutNulls(start.usage ?? {});
        } else if (event.type === 'message_delta') {
          const ending = parseBody(Ending, event);
          message = { ...message, ...ending.delta };
          usage = { ...usage, ...withoutNulls(ending.usage ?? {}) };
          ended = true;
        } else if (event.type === 'error' || event.error) {
          throw embeddedFailure(event.error ?? event);
        }
        return '';
      },
      body: () => (ended ? { ...message, usage, content: [...blocks.values()].map(whole) } : undefined),
    };
  },
};

function whole({ start, deltas }: Block): object {
  const [text, thinking, signature, json] = (['text', 'thinking', 'signature', 'partial_json'] as const).map(
    (field) => deltas.map((delta) => delta[field] ?? '').join(''),
  );
  const citations = deltas.map(({ citation }) => citation).filter(Boolean);
  return {
    ...start,
    ...(text && { text }),
    ...(thinking && { thinking }),
    ...(signature && { signature }),
    ...(json && { input: inputOf(json) }),
    ...(citations.length > 0 && { citations }),
  };
}

/** Text that is not JSON stays text, which the adapter refuses as arguments. */
function inputOf(json: string): unknown {
  try {
    return parseArguments(json);
  } catch {
    return json;
  }
}
