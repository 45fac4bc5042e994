import { expect, test } from 'vitest';
import { changedEffects } from './run.ts';

test('the changed effects are the new ones and those that were replaced, whatever has ended between them', () => {
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((id) => ({ id, attempt: 1 }));
  const [retried, added] = [
    { ...c, attempt: 2 },
    { id: 'e', attempt: 1 },
  ];
  expect(changedEffects({ pending: [a, retried, added] }, { pending: [a, b, c, d] })).toEqual([
    { effect: retried, was: c },
    { effect: added, was: undefined },
  ]);
  expect(changedEffects({ pending: [a] }, undefined)).toEqual([{ effect: a, was: undefined }]);
});
