import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderOf } from './call.fixture.ts';
import { createToolbox, loadConnectors } from './index.ts';

const source = (namespace) =>
  `{ namespace: '${namespace}', operations: { go: { description: 'Goes.', run() {} } } }`;
const http = { allow: [] };

test('modules may export one connector or a list, and kb is there only when configured', async () => {
  const dir = folderOf({
    'one.mjs': `export default ${source('a')}`,
    'list.cjs': `module.exports = [${source('b')}, ${source('c')}]`,
  });
  const connectors = [join(dir, 'one.mjs'), join(dir, 'list.cjs')];
  const namespaces = async (config) => createToolbox(await loadConnectors(config)).namespaces;

  expect(await namespaces({ connectors, http })).toEqual(['a', 'b', 'c', 'http']);
  expect(await namespaces({ connectors: [], http, kb: { dir } })).toEqual(['http', 'kb']);
});

test.each([
  ['is missing', undefined, /no such file/],
  ['throws', 'throw new Error("no database")', /no database/],
  ['has no default export', `export const a = ${source('a')}`, /needs a default export/],
  ['exports something else', 'export default () => {}', /must be an object/],
  ['takes a built-in namespace', `export default ${source('http')}`, /"http" is taken by a built-in/],
])('a module that %s is refused by name', async (_, text, cause) => {
  const file = join(folderOf(text ? { 'tools.mjs': text } : {}), 'tools.mjs');
  const error = await loadConnectors({ connectors: [file], http }).catch((error) => error);
  expect(error.code).toBe('INVALID_CONNECTOR');
  expect(error.message).toContain(file);
  expect(error.message).toMatch(cause);
});
