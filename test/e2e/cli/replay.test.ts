import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, project, spec } from './project.fixture.ts';

const payer = (more = '', body = 'Help.') => spec('a', `allowedToolNamespaces: [till]\n${more}`, body);

async function recorded(source = payer(), ...args) {
  const made = await project({ a: source });
  expect((await made.pawl('run', 'a', '--prompt', 'Pay.', '--id', 'r1', ...args)).code).toBe(0);
  const text = (await made.pawl('runs', 'export', 'r1')).stdout;
  const events = JSON.parse(text).entries.flatMap((entry) => entry.events);
  const seqOf = (type) => events.findIndex((event) => event.type === type) + 1;
  const payments = async () => (await readFile(join(made.dir, 'paid.txt'), 'utf8')).trim().split('\n').length;
  return { ...made, text, events, seqOf, payments };
}

test('a run replays from the store, and from its export anywhere, and nothing is called', async () => {
  const { events, pawl, payments, provider, text } = await recorded();
  const verdict = {
    code: 0,
    stdout: `Run r1 replays as recorded: ${events.length} events, no divergence.\n`,
  };
  const elsewhere = await folder({ PAWL_NATS_URL: 'not even a URL' });
  await elsewhere.write({ 'r1.json': `\uFEFF${text.replaceAll('\n', '\r\n')}` });

  expect(await pawl('runs', 'replay', 'r1')).toMatchObject(verdict);
  expect(await elsewhere.pawl('runs', 'replay', 'r1.json')).toMatchObject(verdict);

  expect(await readdir(elsewhere.dir)).toEqual(['r1.json']);
  expect([provider.requests.length, await payments()]).toEqual([2, 1]);
});

test('replay reports the first divergence, whether the journal or the spec makes it', async () => {
  const { json, pawl, seqOf, text, write } = await recorded();
  const journal = JSON.parse(text);
  const events = journal.entries.flatMap((entry) => entry.events);
  events[seqOf('tool.requested') - 1].data.args.amount = 6;
  events.at(-1).data.output.text = 'Also different.';
  await write({ 'edited.json': JSON.stringify(journal), 'capped.md': payer('maxIterations: 1') });

  expect(await pawl('runs', 'replay', 'edited.json')).toMatchObject({
    code: 1,
    stdout: `Run r1 diverges at event ${seqOf('tool.requested')} (tool.requested), in data.args.amount:\n  recorded  6\n  replayed  5\n`,
  });
  expect((await json('runs', 'replay', 'r1', '--spec', 'agents/a.md')).divergence).toBeUndefined();
  expect((await json('runs', 'replay', 'r1', '--spec', 'capped.md')).divergence).toMatchObject({
    replayed: { type: 'run.failed', data: { error: { code: 'AGENT_MAX_ITERATIONS' } } },
  });
  expect(await pawl('runs', 'replay', 'agents/a.md')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is not a journal'),
  });
});

test('a fork goes on with edited variables or another spec, and repeats no recorded call', async () => {
  const run = await recorded(payer('', 'Answer in ${language}.'), '--input', '{"language":"English"}');
  const { json, pawl, provider, write } = run;
  const fork = ['runs', 'fork', 'r1', '--at', String(run.seqOf('tool.completed'))];
  await write({ 'terse.md': payer('', 'Be terse, in ${language}.') });
  expect((await pawl('runs', 'show', 'r1')).stdout).toMatch(
    new RegExp(`^${fork.at(-1)} .*tool.completed`, 'm'),
  );

  const irish = await json(...fork, '--id', 'f1', '--variables', '{"language":"Irish"}');
  const terse = await json(...fork, '--ref', 'terse.md');
  await json(...fork, '--ref', 'a@1');
  const again = await json(...fork, '--id', 'f1', '--variables', '{"language":"Irish"}');

  expect(irish).toMatchObject({
    ref: 'a@1',
    forkedFrom: { runId: 'r1' },
    output: { text: 'Done: {"paid":5}' },
  });
  expect(terse).toMatchObject({ ref: 'a@2', status: 'completed' });
  expect(again).toEqual(irish);
  expect(provider.requests.slice(2).map((request) => JSON.stringify(request))).toEqual(
    ['Answer in Irish.', 'Be terse, in English.', 'Answer in English.'].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(await run.payments()).toBe(1);
  expect((await pawl('runs', 'export', 'r1')).stdout).toBe(run.text);
  expect((await pawl('runs', 'replay', terse.id, '--spec', 'terse.md')).code).toBe(0);
});

test('a fork that is refused makes no run, and publishes nothing', async () => {
  const { events, json, pawl, write } = await recorded();
  await write({ 'draft.md': payer('', 'A draft.') });

  expect(await pawl('runs', 'fork', 'r1', '--at', '999', '--ref', 'draft.md')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`has ${events.length} events`),
  });
  expect(await pawl('runs', 'fork', 'r1', '--at', '1', '--ref', 'a@2')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('a@2'),
  });
  expect((await json('runs', 'list')).items).toHaveLength(1);
});
