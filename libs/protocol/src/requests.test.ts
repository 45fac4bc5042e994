import { RUN_TYPES } from '@pawl/kernel';
import { expect, test } from 'vitest';
import { parseStart } from './requests.ts';

const START = { type: 'agent:run', input: { agentRef: 'a', prompt: 'Go.' } };

test.each([
  [null, 'The request must be a JSON object.'],
  [{ ...START, type: 'agent.run' }, `type must be one of ${RUN_TYPES.join(', ')}.`],
  [{ type: 'agent:run' }, 'input must be an object.'],
  [{ ...START, input: { prompt: 'Go.' } }, 'input.agentRef is required.'],
  [{ ...START, input: { agentRef: 'a', prompt: 7 } }, 'input.prompt must be a string, or a list of parts.'],
  [{ ...START, id: 'a~t1c1' }, 'id must be 1 to 128 letters, digits, "_" or "-".'],
  [{ ...START, context: [] }, 'context must be an object.'],
  [
    { ...START, context: JSON.parse('{"a":[1e999]}') },
    'context.a.0 must be a finite number, within ±1.79e308.',
  ],
  [{ ...START, conversationId: { length: { toString: null } } }, 'conversationId must be a string.'],
  [{ ...START, startedBy: 'root' }, 'The request has an unknown field "startedBy".'],
  [{ ...START, parent: {} }, 'The request has an unknown field "parent".'],
  [
    { ...START, type: 'ai:generate', conversationId: 'c' },
    'conversationId needs agent:run, because no other run keeps a memory.',
  ],
])('%j is refused: %s', (body, message) => {
  expect(() => parseStart(body)).toThrow(expect.objectContaining({ code: 'INVALID_INPUT', message }));
});
