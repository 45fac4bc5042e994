import { isJsonObject, type JsonObject } from '@pawl/kernel';
import { embeddedFailure } from '../http-failure.ts';
import type { Streaming } from './stream.ts';

/** The status that each last event stands for. */
const ENDINGS = new Map<unknown, string>([
  ['response.completed', 'completed'],
  ['response.done', 'completed'],
  ['response.incomplete', 'incomplete'],
  ['response.failed', 'failed'],
]);

/** The last event holds the whole response. Some gateways leave out of it the items that they have streamed. */
export const streaming: Streaming = {
  ask: ({ path, body }) => ({ path, body: { ...body, stream: true } }),

  assemble() {
    let response: JsonObject | undefined;
    const items: { readonly index: number; readonly item: JsonObject }[] = [];
    return {
      add(event) {
        const { type, delta, item, output_index: index } = event;
        if (type === 'error' || event.error) throw embeddedFailure(event.error ?? event);
        if (type === 'response.output_item.done' && isJsonObject(item))
          items.push({ index: typeof index === 'number' ? index : items.length, item });
        const status = ENDINGS.get(type);
        if (status && isJsonObject(event.response)) response = { status, ...event.response };
        return type === 'response.output_text.delta' && typeof delta === 'string' ? delta : '';
      },
      body() {
        if (!response || (Array.isArray(response.output) && response.output.length > 0)) return response;
        return { ...response, output: items.sort((a, b) => a.index - b.index).map(({ item }) => item) };
      },
    };
  },
};
