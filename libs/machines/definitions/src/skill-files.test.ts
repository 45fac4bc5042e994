import { expect, test } from 'vitest';
import { checkDefinition } from './index.ts';

const SKILL = '---\nname: style\ndescription: How we write.\n---\nRun `cd ${DIR:-/tmp}`.';
const check = (files) => checkDefinition({ file: 'SKILL.md', source: SKILL, files }, {});
const part = (data, mediaType = 'image/png') => ({ type: 'file', mediaType, data });
const MIB = 2 ** 20;

test('a skill is valid without a model, and its author hears why it cannot run', async () => {
  expect(await check({})).toEqual({
    kind: 'agent',
    ref: 'style',
    source: SKILL,
    isOnlySkill: true,
    notices: [expect.stringMatching(/cannot run by itself.*provider is missing/)],
  });
});

test.each([
  ['another name', 'style.md', SKILL],
  ['no description', 'SKILL.md', SKILL.replace(/description.*\n/, '')],
  ["an agent's field", 'SKILL.md', SKILL.replace('\n', '\nmaxIterations: 2\n')],
])('a file with %s is refused as an agent would be', async (_, file, source) => {
  await expect(checkDefinition({ file, source }, {})).rejects.toThrow(/provider is missing[^]*not valid CEL/);
});

test.each(['../a', '/etc/a', 'a//b', 'a/./b', 'a/', '', 'a\\b', 'C:a', 'a\nb', 'skill.MD', 'a'.repeat(256)])(
  'the path %j is refused',
  async (path) => {
    await expect(check({ [path]: '' })).rejects.toThrow(`The file ${JSON.stringify(path.slice(0, 255))}`);
  },
);

test.each([
  ['a list', ['a'], 'an object from path to content'],
  ['a number', { a: 1 }, 'must be text'],
  ['data that is not base64', { a: part('a b=') }, 'in base64'],
  ['no media type', { a: part('', 'png') }, 'needs a mediaType'],
  ['one name in two spellings', { '\u00E9': '', 'e\u0301': '' }, 'is given twice'],
  ['too many', Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [n, ''])), 'may have 1000'],
  ['too much', { a: 'é'.repeat(5 * MIB), b: part('AA==') }, 'may hold 10485760 bytes'],
])('files with %s are refused', async (_, files, message) => {
  await expect(check(files)).rejects.toMatchObject({
    code: 'INVALID_DEFINITION',
    message: expect.stringContaining(message),
  });
});

test('files of exactly the most bytes are taken', async () => {
  const { files } = await check({ a: part(Buffer.alloc(10 * MIB).toString('base64')) });
  expect(Object.keys(files)).toEqual(['a']);
});

test('a workflow has no other files', async () => {
  const source = JSON.stringify({ start: 'a', nodes: { a: { kind: 'halt', status: 'completed' } } });
  await expect(checkDefinition({ file: 'w.json', source, files: { a: '' } }, {})).rejects.toThrow(
    'Only a skill',
  );
});
