import { expect, test } from 'vitest';
import { openStore, spec } from './core.fixture.ts';

const [ONE, TWO] = [spec('', 'One.'), spec('', 'Two.')];
const current = async (definitions, revision?, ref = 'a') =>
  (await definitions.at(revision)).resolve('agent', ref)?.ref;

test('the same content keeps its version, and publishing it again moves the ref back', async () => {
  const { definitions } = openStore().process();
  const versions = [];
  for (const each of [ONE, ONE, TWO, ONE])
    versions.push(await definitions.publish(each, { reactivate: true }));
  expect([versions, await current(definitions)]).toEqual([[1, 1, 2, 1], 'a@1']);
});

test('an old process that starts up cannot undo a release', async () => {
  const store = openStore();
  for (const each of [ONE, TWO, ONE]) await store.process().definitions.publish(each, { reactivate: false });
  expect(await current(store.process().definitions)).toBe('a@2');
});

test('a revision knows nothing that was published after it', async () => {
  const { definitions } = openStore().process();
  for (const each of [ONE, TWO]) await definitions.publish(each, { reactivate: true });
  const found = [
    current(definitions, 0),
    current(definitions, 1),
    current(definitions, 1, 'a@2'),
    current(definitions, 2, 'a@1'),
  ];
  expect(await Promise.all(found)).toEqual([undefined, 'a@1', undefined, 'a@1']);
});

test('processes that publish at once each get a version of their own', async () => {
  const store = openStore();
  const publishing = [1, 2, 3, 4, 5].map((n) =>
    store.process().definitions.publish(spec('', `Text ${n}.`), { reactivate: true }),
  );
  expect((await Promise.all(publishing)).toSorted()).toEqual([1, 2, 3, 4, 5]);
});
