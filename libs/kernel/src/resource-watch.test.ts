import { expect, test } from 'vitest';
import { drive, types } from './run.fixture.ts';

const uri = 'desk://a';
const watching = {
  initial: null,
  evolve: (state) => state,
  decide: (_, { type }) =>
    type === 'start'
      ? [{ type: 'resource.watched', data: { id: 'w', uri, standing: true, through: 'desk' } }]
      : [],
  approvers: () => [],
};
const update = (signalId, version) => ({ type: 'signal', uri, through: 'desk', signalId, version, value: 1 });

test("a watch on a server's resource is a call until it has its first version, from any attempt", () => {
  const driven = drive(watching, { setup: {} });
  expect(driven.view).toMatchObject({ status: 'running', waitingOn: { queues: ['tool.desk'] } });
  driven.settle('w', { ok: false, error: { code: 'DOWN', message: 'Down.' }, retry: 'slow' });
  expect(driven.view.incident.code).toBe('DOWN');

  expect(types(driven.settle('w', { ok: true, value: 'v1' }))).toEqual(['signal.received']);
  expect(driven.settle('w', { ok: true, value: 'v2' })).toEqual([]);
  expect(driven.view).toMatchObject({ status: 'waiting', incident: undefined, waitingOn: { timers: [] } });
});

test('it takes each update once, and none that was meant for an earlier watch', () => {
  const driven = drive(watching, { setup: {} });
  driven.settle('w', { ok: true, value: 'v1' });
  expect(driven.send(update('earlier.2', 'v2'))).toEqual([]);
  expect(types(driven.send(update('w.2', 'v2')))).toEqual(['signal.received']);
  expect(driven.send(update('w.2', 'v3'))).toEqual([]);
  expect(driven.run.pending[0].version).toBe('v2');
});
