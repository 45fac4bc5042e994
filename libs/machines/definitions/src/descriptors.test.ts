import { RUN_TYPES } from '@pawl/kernel';
import { expect, test } from 'vitest';
import { DESCRIPTORS } from './descriptors.ts';

test('each type of run belongs to exactly one machine', () => {
  const listed = Object.values(DESCRIPTORS).flatMap(({ runTypes }) => runTypes);
  expect(listed.toSorted()).toEqual(RUN_TYPES.toSorted());
});
