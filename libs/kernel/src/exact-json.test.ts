import { expect, test } from 'vitest';
import { copyAsJson, stringifyExactJson } from './exact-json.ts';

const loop = {};
loop.x = loop;

test.each([
  [NaN, 'a.0 must be a finite number'],
  [-Infinity, 'a.0 must be a finite number'],
  [10n, 'a.0 is a BigInt'],
  [undefined, 'a.0 is undefined'],
  [new Date('never'), 'a.0 is an invalid Date'],
  [{ ids: new Set([1]) }, 'a.0.ids is of the type Set'],
  [Promise.resolve(1), 'a.0 is of the type Promise'],
  [() => 1, 'a.0 is of the type Function'],
  ['😀'.slice(0, 1), 'a.0 holds half of a surrogate pair'],
  [{ '\ud83d': 1 }, 'holds half of a surrogate pair'],
  [loop, 'nests deeper than 64 levels'],
])('a value that JSON would change is refused by its path (%#)', (value, message) => {
  expect(() => stringifyExactJson({ a: [value] })).toThrow(
    expect.objectContaining({ code: 'INVALID_INPUT', message: expect.stringContaining(message) }),
  );
});

test('a Date becomes its ISO text, and a member that is undefined is left out', () => {
  expect(copyAsJson({ due: new Date(0), note: undefined })).toStrictEqual({
    due: '1970-01-01T00:00:00.000Z',
  });
});
