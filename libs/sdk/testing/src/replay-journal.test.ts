import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { replayJournal, scriptedModel, startTestPawl } from './index.ts';

const spec = (fields, name = 'clerk') => ({
  file: 'SKILL.md',
  source: `---\nname: ${name}\nprovider: openai\nmodel: m\nmaxIterations: 4\n${fields}\n---\nHelp.`,
});
const RECORDED = 'allowedToolNamespaces: [till]\nsubAgents: [helper]';

let journal;
beforeAll(async () => {
  const pawl = await startTestPawl({
    definitions: [spec(RECORDED), spec('', 'helper')],
    connectors: [{ namespace: 'till', operations: { pay: { description: 'Pays.', run: () => 'paid' } } }],
    model: scriptedModel({
      clerk: [
        { calls: [{ tool: 'agent:helper', args: { prompt: 'May I?' } }, { tool: 'till:pay' }] },
        { text: 'Paid.' },
      ],
      helper: [{ text: 'Yes.' }],
    }),
  });
  journal = await pawl.journal((await pawl.run({ id: 'r1', agentRef: 'clerk', prompt: 'Pay.' })).id);
  await pawl.close();
});

async function saved(content) {
  const dir = await mkdtemp(join(tmpdir(), 'pawl-journal-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  await writeFile(join(dir, 'r1.json'), content);
  return join(dir, 'r1.json');
}

const edited = (edit) => {
  const copy = structuredClone(journal);
  edit(copy);
  return JSON.stringify(copy);
};

test('a journal replays as an object, a path or a URL, and under its own spec', async () => {
  const replayed = { runId: 'r1', events: journal.entries.flatMap(({ events }) => events).length };
  const file = await saved(JSON.stringify(journal));
  for (const source of [journal, file, pathToFileURL(file)])
    expect(await replayJournal(source)).toEqual(replayed);
  expect(await replayJournal(journal, { spec: spec(RECORDED) })).toEqual(replayed);
});

test('a journal replays after a tool has sorted its keys', async () => {
  const sorted = (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  expect((await replayJournal(await saved(JSON.stringify(journal, sorted)))).runId).toBe('r1');
});

test.each([
  [
    'a new gate',
    `${RECORDED}\napprovalNamespaces: [till]\napprovalMode: before`,
    /event 6.*\n +recorded .*\n +replayed .*till/,
  ],
  ['a tool taken away', 'subAgents: [helper]', /diverges at event \d+/],
])('a spec with %s diverges', async (_, fields, message) => {
  await expect(replayJournal(journal, { spec: spec(fields) })).rejects.toMatchObject({
    code: 'REPLAY_DIVERGED',
    message: expect.stringMatching(message),
  });
});

test.each([
  ['is cut off', () => JSON.stringify(journal).slice(0, 200), 'is cut off'],
  ['is in UTF-16', () => Buffer.from(`\uFEFF${JSON.stringify(journal)}`, 'utf16le'), 'UTF-8'],
  ['is a run', () => '{"id":"r1"}', 'is not a journal'],
  ['is from a later release', () => edited((copy) => (copy.version += 1)), 'Upgrade Pawl'],
  ['lacks its start', () => edited((copy) => copy.entries.shift()), 'does not begin with run.started'],
  ['lacks a time', () => edited((copy) => delete copy.entries[1].at), 'entries[1].at'],
  [
    'has a hollow input',
    () => edited((copy) => (copy.entries[0].input = { type: 'start' })),
    'cannot decide',
  ],
  [
    'has an unknown input',
    () => edited((copy) => (copy.entries[1].input.type = 'Settle')),
    'entries[1] of run r1, an input of type "Settle"',
  ],
])('a file that %s is refused, with the cause', async (_, content, cause) => {
  await expect(replayJournal(await saved(content()))).rejects.toMatchObject({
    code: 'INVALID_JOURNAL',
    message: expect.stringContaining(cause),
  });
});
