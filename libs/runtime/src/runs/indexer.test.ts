import { expect, test, vi } from 'vitest';
import { currentIndex } from '../api/current-index.ts';
import { openStore, spec, start } from '../core.fixture.ts';

async function begin(core, id, context) {
  await core.definitions.publish(spec());
  const given = start(id, { context });
  await core.runs.apply(id, { type: 'start', start: given, admission: await core.admissions.admit(given) });
}

const found = async (core, context) =>
  (await (await currentIndex(core)).runs({ context, limit: 10 })).items.map(({ id }) => id);

const empty = async ({ index }, ...ids) =>
  index.apply(
    await index.cursor(),
    '',
    ids.map((expired) => ({ expired })),
  );

const lossesOf = async ({ metrics }) => (await metrics.indexLosses.reading.get()).values[0].value;

test('processes with different search keys agree on the index, and each shows only its own', async () => {
  const store = openStore();
  const [one, other] = ['customer', 'region'].map((key) =>
    store.process({ settings: { searchKeys: [key] } }),
  );
  await begin(one, 'a', { customer: 'c', region: 'eu' });
  expect([await found(one, { customer: 'c' }), await found(other, { region: 'eu' })]).toEqual([['a'], ['a']]);

  const follow = vi.spyOn(store.broker.journal, 'follow');
  await begin(other, 'b', { customer: 'd', region: 'us' });
  expect([await found(other, { region: 'us' }), await found(one, { customer: 'd' })]).toEqual([['b'], ['b']]);
  expect(follow.mock.calls.map(([after]) => after)).not.toContain(0);
  const { items } = await (await currentIndex(one)).runs({ context: { customer: 'd' }, limit: 1 });
  expect(items[0].context).toEqual({ customer: 'd' });
  expect([await lossesOf(one), await lossesOf(other)]).toEqual([0, 0]);
});

test('a new key is read from the entries at hand, and a run is loaded only if its first is not among them', async () => {
  const store = openStore();
  const [old, keyed] = [store.process(), store.process({ settings: { searchKeys: ['customer'] } })];
  const load = vi.spyOn(keyed.runs, 'load');
  await begin(old, 'a', { customer: 'c' });
  expect([await found(keyed, { customer: 'c' }), load.mock.calls]).toEqual([['a'], []]);

  await old.runs.apply('a', { type: 'cancel' });
  expect([await found(keyed, { customer: 'c' }), load.mock.calls]).toEqual([['a'], [['a']]]);
});

test('a run that cannot be read stays listed, and holds up no other', async () => {
  const store = openStore();
  const [old, keyed] = [store.process(), store.process({ settings: { searchKeys: ['customer'] } })];
  await begin(old, 'a', { tenant: 'acme' });
  await keyed.indexer.catchUp(5);
  await old.runs.apply('a', { type: 'cancel' });
  await begin(old, 'b', { customer: 'c' });
  vi.spyOn(keyed.runs, 'load').mockRejectedValue(new Error('Damaged.'));

  expect([await found(keyed, { tenant: 'acme' }), await found(keyed, { customer: 'c' })]).toEqual([
    ['a'],
    ['b'],
  ]);
  expect(store.warnings).toEqual(['Damaged.']);
});

test('an index that is lost between catching up and reading refuses the read, and is then rebuilt', async () => {
  const core = openStore().process();
  await begin(core, 'a', {});
  const lists = await currentIndex(core);
  await empty(core, 'a');

  await expect(lists.tasks({ limit: 1 })).rejects.toThrow('being rebuilt');
  expect([await found(core, {}), await lossesOf(core)]).toEqual([['a'], 1]);
});
