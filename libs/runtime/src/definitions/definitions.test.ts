import { expect, test } from 'vitest';
import { openStore, spec } from '../core.fixture.ts';

const [ONE, TWO] = [spec('', 'One.'), spec('', 'Two.')];
const current = async (definitions, revision?, ref = 'a') =>
  (await definitions.at(revision)).resolve('agent', ref)?.ref;

test('the same content keeps its version, and publishing it again moves the ref back', async () => {
  const { definitions } = openStore().process();
  const versions = [];
  for (const each of [ONE, ONE, TWO, ONE]) versions.push((await definitions.publish(each)).version);
  expect([versions, await current(definitions)]).toEqual([[1, 1, 2, 1], 'a@1']);
});

const deploy = (content, savedAt) => (definitions) => definitions.deploy(content, savedAt);
const publish = (content) => (definitions) => definitions.publish(content);
const stage = (content) => (definitions) => definitions.stage(content);

test.each([
  [
    'an old process that restarts undoes no deployment',
    [deploy(ONE, 1), deploy(TWO, 2), deploy(ONE, 1)],
    'a@2',
  ],
  ['a file that was changed back is current again', [deploy(ONE, 1), deploy(TWO, 2), deploy(ONE, 3)], 'a@1'],
  [
    'a file that was changed back stays current when an old process restarts',
    [deploy(ONE, 1), deploy(TWO, 2), deploy(ONE, 3), deploy(TWO, 2)],
    'a@1',
  ],
  [
    'a fresh copy of the deployed file undoes no publication',
    [deploy(ONE, 1), publish(TWO), deploy(ONE, 3)],
    'a@2',
  ],
  [
    'a first deployment of earlier content undoes no publication',
    [publish(ONE), publish(TWO), deploy(ONE, 3)],
    'a@2',
  ],
  [
    'a file can be changed back from content that was published before it was deployed',
    [deploy(ONE, 1), publish(TWO), deploy(TWO, 2), deploy(ONE, 3)],
    'a@1',
  ],
  [
    'new content is current even if its file is older',
    [deploy(ONE, 5), deploy(TWO, 2), deploy(ONE, 5)],
    'a@2',
  ],
  ['a draft is not current', [publish(ONE), stage(TWO)], 'a@1'],
  ['staging earlier content does not bring it back', [publish(ONE), publish(TWO), stage(ONE)], 'a@2'],
  ['a ref that has only a draft has no current version', [stage(ONE)], undefined],
  ['a draft becomes current when it is deployed', [deploy(ONE, 5), stage(TWO), deploy(TWO, 2)], 'a@2'],
])('%s', async (_, steps, expected) => {
  const store = openStore();
  for (const step of steps) await step(store.process().definitions);
  expect(await current(store.process().definitions)).toBe(expected);
});

test('a revision knows nothing that was published after it', async () => {
  const { definitions } = openStore().process();
  for (const each of [ONE, TWO]) await definitions.publish(each);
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
  const publishing = [1, 2, 3, 4, 5].map((n) => store.process().definitions.publish(spec('', `Text ${n}.`)));
  expect((await Promise.all(publishing)).map(({ version }) => version).toSorted()).toEqual([1, 2, 3, 4, 5]);
});
