import { expect, test } from 'vitest';
import { hidesCharacters, reveal } from './hidden-characters.ts';

const shown = (text) =>
  reveal(text)
    .map((piece) => (piece.hidden ? `[${piece.text}]` : piece.text))
    .join('');

test.each([
  ['pay \u202Eexe.txt', 'pay [U+202E]exe.txt'],
  ['a\u200B\u200Db', 'a[U+200B U+200D]b'],
  ['ok\u{E0041}', 'ok[U+E0041]'],
  ['a\u3164b\rc\0', 'a[U+3164]b[U+000D]c[U+0000]'],
  ['😀\uFE0F\uFE01', '😀\uFE0F[U+FE01]'],
])('characters that cannot be seen are named: %j', (text, expected) => {
  expect(shown(text)).toBe(expected);
});

test.each(['one\r\ntwo\n\tthree', 'שלום 你好 é', '👩🏽‍💻 ❤️ 👨‍👩‍👧'])('ordinary text is left alone: %j', (text) => {
  expect(reveal(text)).toEqual([{ text, hidden: false }]);
});

test('they are found in keys and at any depth', () => {
  expect([{ 'a\u200B': 1 }, { a: [{ b: '\u2066' }] }, { a: [null, 'b'] }].map(hidesCharacters)).toEqual([
    true,
    true,
    false,
  ]);
});
