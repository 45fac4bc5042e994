import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { awaitedTask, gated, project, spec } from './project.fixture.ts';

test('--json prints the final run alone, and the options reach the model and the tool', async () => {
  const { dir, pawl, provider, write } = await project({});
  await write({ 'skill/SKILL.md': spec('payer', 'allowedToolNamespaces: [till, typo]', 'Be ${tone}.') });

  const { code, stdout, stderr } = await pawl(
    ...['run', './skill', '--prompt', 'Pay.', '--id', 'r1', '--json', '--conversation', 'c1'],
    ...['--input', '{"tone":"brief"}', '--context', '{"customer":"c-7"}'],
  );

  expect(JSON.parse(stdout)).toMatchObject({
    id: 'r1',
    ref: 'payer@1',
    conversationId: 'c1',
    output: { text: 'Done: {"paid":5}' },
  });
  expect(stderr).toMatch(/warning: .*typo.*turn 1 · m1.*10 tokens in, 5 out\n {2}→ till:pay \{"amount":5\}/s);
  expect(code).toBe(0);
  expect(provider.requests[0].system).toBe('Be brief.');
  expect(await readFile(join(dir, 'paid.txt'), 'utf8')).toContain('"context":{"customer":"c-7"}');
});

test('the same start again gives the same run, and another under its id exits with 2', async () => {
  const { pawl, provider } = await project({ a: gated('a') });
  const generate = (prompt) => pawl('run', 'a', '--type', 'ai:generate', '--id', 'r1', '--prompt', prompt);

  expect(await generate('hi')).toMatchObject({ code: 0, stdout: 'You said: hi\n' });
  expect(await generate('hi')).toMatchObject({ code: 0, stdout: 'You said: hi\n' });
  expect(await generate('other')).toMatchObject({ code: 2, stdout: '' });
  expect(provider.requests).toHaveLength(1);
});

test.each([
  [['agents/a.md'], '--prompt'],
  [['agents/a.md', '--prompt', 'hi', '--id', 'a b'], 'id must be'],
  [['a', '--prompt', 'hi', '--input', '[1]'], '--input must be a JSON object'],
  [['missing.md', '--prompt', 'hi'], 'no such file'],
])('run %j exits with 2 in one line, and stores nothing', async (args, message) => {
  const { dir, pawl } = await project({ a: spec('a') });

  const { code, stderr } = await pawl('run', ...args);

  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(message)]);
  expect(code).toBe(2);
  expect(existsSync(join(dir, '.pawl'))).toBe(false);
});

test('a run that fails exits with 1 and names its code', async () => {
  const { pawl } = await project({});
  expect(await pawl('run', 'nobody', '--prompt', 'hi')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('failed · AGENT_SPEC_ERROR'),
  });
});

test('an incident is shown, and a run that is cancelled elsewhere exits with 1', async () => {
  const { pawl, start } = await project({ a: spec('a') }, () => ({ status: 500 }));
  const run = start(['run', 'a', '--prompt', 'hi', '--id', 'r1']);
  await run.shows('incident, next try at');

  expect((await pawl('runs', 'show', 'r1')).stdout).toMatch(/^incident +LLM_ERROR/m);
  expect(await pawl('runs', 'cancel', 'r1')).toMatchObject({ code: 0, stdout: 'Run r1 is cancelled.\n' });
  expect(await run.ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/\ncancelled\n$/) });
});

test('no text of a model or a user reaches the terminal as a control sequence', async () => {
  const hostile = 'a\x1b]0;title\x07\x1b[2J\x9b31m\r\b\u202eb';
  const { pawl, start } = await project({ a: gated('a') }, ({ messages }) =>
    messages.length === 1
      ? { text: hostile, calls: [{ name: 'till__pay', args: { amount: hostile } }] }
      : { text: hostile },
  );
  const run = start(['run', 'a', '--prompt', hostile, '--id', 'r1']);
  const task = await awaitedTask(run);

  const results = [
    await pawl('tasks', 'show', task),
    await pawl('tasks', 'approve', task, '--comment', hostile),
    await run.ended,
    await pawl('runs', 'show', 'r1', '--json'),
  ];

  for (const { stdout, stderr } of results) expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  expect(results[2].stdout).toContain('a\\u001b]0;title');
  expect(JSON.parse(results[3].stdout).output.text).toBe(hostile);
});

test('a large answer arrives whole, and a reader that leaves early causes no error', async () => {
  const text = 'long '.repeat(400_000);
  const { pawl, start } = await project({ a: spec('a') }, () => ({ text }));

  expect((await pawl('run', 'a', '--prompt', 'hi', '--id', 'r1')).stdout).toHaveLength(text.length + 1);

  const show = start(['runs', 'show', 'r1']);
  show.child.stdout.once('data', () => show.child.stdout.destroy());
  expect(await show.ended).toMatchObject({ code: 0, stderr: '' });
});

test('without a terminal, a yes on stdin approves nothing', async () => {
  const { dir, pawl, start } = await project({ a: gated('a') });
  const run = start(['run', 'a', '--prompt', 'Pay.']);
  run.child.stdin.end('y\n');

  await pawl('tasks', 'reject', await awaitedTask(run), '--comment', 'Too much.');

  expect(await run.ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/AGENT_REJECTED.*Too much/),
  });
  expect(existsSync(join(dir, 'paid.txt'))).toBe(false);
});
