import { expect, test } from 'vitest';
import { extended } from './history.ts';

const events = (seqs) => seqs.map((seq) => ({ seq }));

test.each([
  ['begins wherever the stream does', [], [7, 8], [7, 8]],
  ['takes no event twice', [7, 8], [8, 9], [7, 8, 9]],
  ['begins again after a gap', [1, 2], [3, 7, 8], [7, 8]],
])('a history %s', (_, known, heard, all) => {
  expect(extended(events(known), events(heard))).toEqual(events(all));
});
