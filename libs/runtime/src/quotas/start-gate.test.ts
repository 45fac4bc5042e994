import { Unavailable } from '@pawl/ports';
import { Metrics } from '@pawl/telemetry';
import { expect, test } from 'vitest';
import { StartGate } from './start-gate.ts';

const MIB = 1024 * 1024;
const REFUSED = { code: 'STORE_FULL' };

/** A gate in front of a store whose use and time the test sets. */
function gateOf(limitBytes) {
  const store = { now: 0, usedBytes: 0, measures: 0, answer: () => Promise.resolve(), logged: [] };
  const capacity = async () => {
    store.measures++;
    await store.answer();
    const limit = { name: 'disk', usedBytes: store.usedBytes, limitBytes, holdsInputs: true };
    return { limits: [limit], refusesWrites: false };
  };
  const record = (_, message) => store.logged.push(message);
  const gate = new StartGate({
    broker: { capacity },
    clock: { now: () => store.now },
    log: { info: record, warn: record, error: record },
    metrics: new Metrics(),
  });
  return { gate, store };
}

test('a roomy store is measured once a second, and no start but the first waits for that', async () => {
  const { gate, store } = gateOf(100_000 * MIB);
  for (let n = 0; n < 1000; n++) (await gate.enter(1000)).close();
  expect(store.measures).toBe(1);

  store.now += 1000;
  store.answer = () => new Promise(() => undefined);
  for (let n = 0; n < 1000; n++) (await gate.enter(1000)).close();
  expect(store.measures).toBe(2);
});

test('starts that come faster than measures stop at four fifths of the limit', async () => {
  const { gate, store } = gateOf(100 * MIB);
  for (let room; 'close' in (room = await gate.enter(MIB)); room.close()) store.usedBytes += 2 * MIB;
  expect(store.usedBytes).toBe(80 * MIB);
});

test('starts that come at once are counted before the store has them', async () => {
  const { gate } = gateOf(100 * MIB);
  const answers = await Promise.all(Array.from({ length: 50 }, () => gate.enter(10 * MIB)));
  expect(answers.filter((answer) => 'close' in answer)).toHaveLength(8);
});

test('it opens again by itself, logs each change once, and lets a repeated start through meanwhile', async () => {
  const { gate, store } = gateOf(100 * MIB);
  store.usedBytes = 90 * MIB;
  for (let n = 0; n < 3; n++, store.now += 1000)
    await expect(gate.admit({ input: {} }, async () => false)).rejects.toMatchObject(REFUSED);
  expect(await gate.admit({ input: {} }, async () => true)).toBeUndefined();

  store.usedBytes = 70 * MIB;
  store.now += 1000;
  expect(await gate.enter(1)).toHaveProperty('close');
  expect(store.logged).toEqual([expect.stringContaining('nearly full'), expect.stringContaining('room')]);
});

test('while the store cannot be measured, the last measure stands', async () => {
  const { gate, store } = gateOf(100 * MIB);
  store.usedBytes = 90 * MIB;
  await gate.enter(1);
  store.now += 1000;
  store.answer = () => Promise.reject(new Unavailable('Away.'));
  expect(await gate.enter(1)).toMatchObject(REFUSED);
});
