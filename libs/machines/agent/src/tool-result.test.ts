import { expect, test } from 'vitest';
import { toolResult } from './tool-result.ts';

const FILE = { type: 'file', mediaType: 'image/png', data: 'AAAA'.repeat(1000) };
const MARKER = '[file: image/png]';
const shown = (result, tool = 'shop:do') => toolResult({ tool, args: {}, outcome: { result } }, 1000);

test.each([
  ['alone', FILE, MARKER],
  ['among parts', [{ type: 'text', text: 'Here.' }, FILE], `Here.\n${MARKER}`],
  [
    'at any depth',
    { answer: [{ photo: FILE }], comment: 'c' },
    `{"answer":[{"photo":"${MARKER}"}],"comment":"c"}`,
  ],
  [
    'with members of its own',
    { ...FILE, id: 7 },
    `{"type":"file","mediaType":"image/png","data":"${MARKER}","id":7}`,
  ],
  [
    'under the key __proto__',
    JSON.parse(`{"__proto__":${JSON.stringify(FILE)}}`),
    `{"__proto__":"${MARKER}"}`,
  ],
])('a file %s leaves a marker, and is not cut', (_, result, content) => {
  expect(shown(result)).toStrictEqual({ content, files: [FILE], isError: false });
});

test('base64 that is URL-safe, wrapped or unpadded is made standard', () => {
  expect(shown({ ...FILE, data: 'AA-_\r\nAA' }).files).toEqual([{ ...FILE, data: 'AA+/AA==' }]);
});

test.each([
  [{ ...FILE, data: 'plain words' }],
  [{ type: 'file', path: 'a' }],
  [[{ type: 'text', text: 'a' }]],
])('%j is no file, and is shown as JSON', (result) => {
  expect(shown(result)).toStrictEqual({ content: JSON.stringify(result), isError: false });
});

test('the binary body of an HTTP response is a file', () => {
  const response = { status: 200, body: FILE.data, encoding: 'base64', mediaType: 'image/png' };
  expect(shown(response, 'http:request')).toMatchObject({
    content: `{"status":200,"body":"${MARKER}"}`,
    files: [FILE],
  });
});

test('the model is told when a result has more files than it is shown', () => {
  const { content, files } = shown(Array(21).fill(FILE));
  expect(files).toHaveLength(20);
  expect(content).toMatch(/Only the first 20 of these 21 files are shown.\]$/);
});
