import { describe, expect, it } from 'vitest';
import { parseRef } from './ref.ts';

describe('parseRef', () => {
  it('reads a name, with or without a version', () => {
    expect([parseRef('clerk'), parseRef('2-clerk@31')]).toEqual([
      { name: 'clerk' },
      { name: '2-clerk', version: 31 },
    ]);
  });

  it.each(['', '@1', 'a@', 'a@0', 'a@01', 'a@1@2', 'a.b', 'a\n', 'a'.repeat(65)])('refuses %j', (ref) => {
    expect(parseRef(ref)).toBeUndefined();
  });
});
