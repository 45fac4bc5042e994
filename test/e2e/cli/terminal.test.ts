import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callThenAnswer, gated, project, spec } from './project.fixture.ts';

const QUESTION = 'Approve? [y/n';

test("a child's call is shown indented, and runs once it is approved in place", async () => {
  const { dir, onTerminal } = await project({
    boss: spec('boss', 'subAgents: [clerk]'),
    clerk: gated('clerk'),
  });
  const run = onTerminal(['run', 'boss', '--prompt', 'Pay.']);
  await run.shows(QUESTION);
  expect(run.screen()).toMatch(
    /^ {4}clerk@1.*^ {6}\? till:pay needs approval: it has not run yet.*"amount":5/ms,
  );
  expect(existsSync(join(dir, 'paid.txt'))).toBe(false);

  run.type('perhaps\ry looks right\r');

  expect(await run.ended).toBe(0);
  expect(run.screen()).toMatch(/approved by local: looks right.*← till:pay.*← clerk.*Done: /s);
});

test('a review says that the call has run, and what was typed before it is no answer', async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const { onTerminal } = await project({ a: gated('a', 'after') }, (request) =>
    held.then(() => callThenAnswer(request)),
  );
  const run = onTerminal(['run', 'a', '--prompt', 'Pay.']);
  await run.shows('turn 1');
  run.type('yes, early\r');
  await run.shows('yes, early');
  release();

  await run.shows(QUESTION);
  expect(run.screen()).toMatch(/it has already run.*result +\{"paid":5\}/s);
  run.type('n\r');

  expect(await run.ended).toBe(1);
  expect(run.screen()).toContain('AGENT_REJECTED');
});

test('each of several questions decides its own call, and one that is decided elsewhere goes away', async () => {
  const calls = [1, 2].map((amount) => ({ name: 'till__pay', args: { amount } }));
  const { json, onTerminal, pawl } = await project({ a: gated('a') }, ({ messages }) =>
    messages.length === 1 ? { calls } : { text: 'Both paid.' },
  );
  const run = onTerminal(['run', 'a', '--prompt', 'Pay.']);
  await run.shows(QUESTION);
  run.type('y');

  const { items } = await json('tasks', 'list');
  await pawl(
    'tasks',
    'approve',
    items.find(({ call }) => call.args.amount === 1).id,
    '--comment',
    'elsewhere',
  );
  await expect.poll(run.screen).toMatch(/arguments +\{"amount":2\}.*Approve\?/s);
  run.type('y here\r');

  expect(await run.ended).toBe(0);
  expect(run.screen()).toMatch(/local: elsewhere.*local: here.*Both paid/s);
});

test('a task that expires ends the run with no key pressed', async () => {
  const { onTerminal } = await project({ a: gated('a', 'before', 'approvalTimeoutSeconds: 1') });
  const run = onTerminal(['run', 'a', '--prompt', 'Pay.']);

  expect(await run.ended).toBe(1);
  expect(run.screen()).toMatch(/expired.*AGENT_APPROVAL_TIMEOUT/s);
});

test('Ctrl-C at a question leaves the run, and watch asks again', async () => {
  const { onTerminal } = await project({ a: gated('a') });
  const run = onTerminal(['run', 'a', '--prompt', 'Pay.', '--id', 'r1']);
  await run.shows(QUESTION);
  run.type('\x03');
  expect(await run.ended).toBe(130);
  expect(run.screen()).toMatch(/pawl runs watch r1.*pawl runs cancel r1/s);

  const watch = onTerminal(['runs', 'watch', 'r1']);
  await watch.shows(QUESTION);
  watch.type('y\r');
  expect(await watch.ended).toBe(0);
});
