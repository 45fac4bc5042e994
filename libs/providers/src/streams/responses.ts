import { isJsonObject, type JsonObject } from '@pawl/kernel';
import { embeddedFailure } from '../http-failure.ts';
import type { Streaming } from './stream.ts';

const ENDINGS: unknown[] = ['response.completed', 'response.incomplete', 'response.failed'];

/** The last event holds the whole response. */
export const streaming: Streaming = {
  ask: ({ path, body }) => ({ path, body: { ...body, stream: true } }),

  assemble() {
    let response: JsonObject | undefined;
    return {
      add(event) {
        const { type, delta } = event;
        if (type === 'error') throw embeddedFailure(event.error ?? event);
        if (ENDINGS.includes(type) && isJsonObject(event.response)) response = event.response;
        return type === 'response.output_text.delta' && typeof delta === 'string' ? delta : '';
      },
      body: () => response,
    };
  },
};
