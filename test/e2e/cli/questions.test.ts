import { expect, test } from 'vitest';
import { gated, project, spec } from './project.fixture.ts';

const ARGS = { question: 'Which \u001b[2Jcolour?', options: ['red', 'sky\nblue'] };

/** Asks once, and then repeats the answer. */
const askThenRepeat = ({ messages }) =>
  messages.length === 1
    ? { calls: [{ name: 'pawl__ask', args: ARGS }] }
    : { text: `Noted: ${messages.at(-1).results[0].content}` };

test('a question is shown as text with its options, and what is typed is its answer', async () => {
  const { onTerminal } = await project({ a: spec('a', 'askUser: true') }, askThenRepeat);
  const run = onTerminal(['run', 'a', '--prompt', 'Paint.']);
  await run.shows('Your answer:');
  expect(run.screen()).toMatch(/question +Which \\u001b\[2Jcolour\?\n +options +- red\n +- sky blue\n/);

  run.type('\r42\r');

  expect(await run.ended).toBe(0);
  expect(run.screen()).toMatch(/answered by local.*← “42”.*Noted: "?42/s);
});

test('without a terminal, the question is listed and answered by the command that is printed', async () => {
  const { start, pawl } = await project({ a: spec('a', 'askUser: true') }, askThenRepeat);
  const run = start(['run', 'a', '--prompt', 'Paint.']);
  await run.shows('pawl tasks reply --text TEXT');
  const [, id] = /--text TEXT (\S+)/.exec(run.seen.stderr);
  expect((await pawl('tasks', 'list')).stdout).toContain(String.raw`“Which \u001b[2Jcolour?”`);

  await pawl('tasks', 'reply', '--text', 'green', id);

  expect(await run.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Noted: "?green/) });
});

test('a start that joins follows the run in progress, and so does a watch of its own id', async () => {
  const { start, pawl } = await project({ a: gated('a') }, ({ messages }) =>
    messages.length === 1 ? { calls: [{ name: 'till__pay', args: {} }] } : { text: 'Paid.' },
  );
  const say = (id, ...more) =>
    start(['run', 'a', '--prompt', id, '--id', id, '--conversation', 'c', ...more]);
  const first = say('first');
  await first.shows('pawl tasks reject');
  const second = say('second', '--when-busy', 'join');
  await second.shows('local adds: “second”');
  const watch = start(['runs', 'watch', 'second']);
  await watch.shows('local adds: “second”');
  expect(watch.seen.stderr).toContain('run first has taken this message');

  await pawl('tasks', 'approve', /pawl tasks approve (\S+)/.exec(first.seen.stderr)[1]);

  for (const { ended } of [first, second, watch])
    expect(await ended).toMatchObject({ code: 0, stdout: 'Paid.\n' });
});
