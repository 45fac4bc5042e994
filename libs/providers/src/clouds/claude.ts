import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';
import type { Headers } from '../http/send.ts';

/** A Messages request as Bedrock and Vertex take it: the model is in the path, and the version in the body. */
export function claudeBody({ model: _, cache_control, ...body }: JsonObject, headers: Headers): JsonObject {
  const versioned = { anthropic_version: headers['anthropic-version'], ...body };
  // Both refuse a cache marker on the request itself, which stands for one on its last block.
  return cache_control ? { ...versioned, messages: markLastBlock(body.messages, cache_control) } : versioned;
}

function markLastBlock(given: Json | undefined, cache_control: Json): Json {
  const messages = [given ?? []].flat();
  const last = messages.at(-1);
  if (!isJsonObject(last)) return messages;
  const blocks =
    typeof last.content === 'string' ? [{ type: 'text', text: last.content }] : [last.content ?? []].flat();
  const block = blocks.at(-1);
  if (!isJsonObject(block) || block.type === 'thinking' || block.type === 'redacted_thinking')
    return messages;
  return [
    ...messages.slice(0, -1),
    { ...last, content: [...blocks.slice(0, -1), { ...block, cache_control }] },
  ];
}
