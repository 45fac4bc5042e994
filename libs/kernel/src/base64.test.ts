import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { isBase64 } from './content.ts';

test.each([
  ['QUJD', true],
  ['QUI=', true],
  ['QQ==', true],
  ['QQ', false],
  ['Q===', false],
  ['Q=JD', false],
  ['QU\nD', false],
])('%j is base64: %s', (data, expected) => {
  expect(isBase64(data)).toBe(expected);
});

test('a file of 10 MiB is checked where V8 does not optimise patterns', () => {
  const script = `console.log((${isBase64})('A'.repeat(14_000_000)))`;
  const options = { encoding: 'utf8', env: { NO_COLOR: '1' } };
  expect(execFileSync(process.execPath, ['--no-regexp-optimization', '-e', script], options)).toBe('true\n');
});
