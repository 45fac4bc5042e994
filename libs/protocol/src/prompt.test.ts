import { LIMITS } from '@pawl/kernel';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseFork, parseStart, promptSchema } from './requests.ts';

const FILE = { type: 'file', mediaType: 'image/png', data: 'AAAA' };
const ofSize = (bytes) => ({ ...FILE, data: Buffer.alloc(bytes).toString('base64') });
const start = (prompt, type = 'agent:run') => parseStart({ type, input: { agentRef: 'a', prompt } });

test.each([
  ['text', 'Go.'],
  ['a file alone', [FILE]],
  ['a file beside blank text', [{ type: 'text', text: '' }, FILE]],
  ['a name and a charset', [{ ...FILE, mediaType: 'text/plain; charset=utf-8', name: '"Büro" <b>.txt' }]],
  ['the largest file', [ofSize(LIMITS.promptFileBytes)]],
  ['the most files', Array(LIMITS.messageFiles).fill(FILE)],
])('a start and a fork take %s as their prompt', (_, prompt) => {
  expect(start(prompt).input.prompt).toEqual(prompt);
  expect(start(prompt, 'ai:generate').input.prompt).toEqual(prompt);
  expect(parseFork({ at: 1, variables: { prompt } }).variables.prompt).toEqual(prompt);
});

test.each([
  ['is required', undefined],
  ['must not be empty', ' '],
  ['must not be empty', []],
  ['must not be empty', [{ type: 'text', text: ' ' }]],
  ['must be a string, or a list of parts', FILE],
  ['at index 1, that must be { type: "text"', [FILE, 'Go.']],
  ['at index 0, that must be { type: "text"', [{ ...FILE, type: 'image' }]],
  ['at index 0, whose data is required', [{ type: 'file', mediaType: 'image/png' }]],
  ['unknown field', [{ ...FILE, url: 'x' }]],
  ['data must not be empty', [{ ...FILE, data: '' }]],
  ['data must be base64', [{ ...FILE, data: 'data:image/png;base64,AAAA' }]],
  ['data must be base64', [{ ...FILE, data: 'AAAAA' }]],
  ['data must hold at most 10485760 bytes', [ofSize(LIMITS.promptFileBytes + 1)]],
  ['mediaType must be a media type', [{ ...FILE, mediaType: 'png' }]],
  ['mediaType must be a media type', [{ ...FILE, mediaType: 'image/png\n' }]],
  ['name must be one line of text', [{ ...FILE, name: 'a\u001b[2J' }]],
  ['name must have at most 255', [{ ...FILE, name: 'a'.repeat(256) }]],
  ['must have at most 20 files', Array(LIMITS.messageFiles + 1).fill(FILE)],
  ['must have at most 1000 parts', Array(100_000).fill({ type: 'text', text: 'a' })],
])('a prompt is refused with "%s"', (message, prompt) => {
  expect(() => start(prompt)).toThrow(/input\.prompt/);
  expect(() => start(prompt)).toThrow(message);
});

test('the JSON Schema of a request says that its prompt is required', () => {
  expect(z.toJSONSchema(z.object({ prompt: promptSchema }), { io: 'input' }).required).toEqual(['prompt']);
});
