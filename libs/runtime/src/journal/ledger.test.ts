import { expect, test, vi } from 'vitest';
import { openStore } from '../core.fixture.ts';
import { Ledger } from './ledger.ts';

const RESULT = 'x'.repeat(1_000_000);

test('twelve runs that take twelve results of 1 MB each, all at once, are never read again', async () => {
  const { broker, process } = openStore();
  const { values, clock } = process();
  const definition = { kind: 'run', initial: 0, fold: (results) => results + 1 };
  const ledger = new Ledger({ journal: broker.journal, values, clock }, definition);
  const get = vi.spyOn(broker.blobs, 'get');

  const ids = Array.from({ length: 12 }, (_, n) => `r${n}`);
  for (let turn = 0; turn < 12; turn++) {
    for (const id of ids)
      await ledger.update(id, () => ({ input: {}, events: [{ type: 'result', data: RESULT }] }));
  }
  expect([await ledger.load('r0'), get.mock.calls.length]).toEqual([12, 0]);
});
