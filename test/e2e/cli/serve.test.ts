import { expect, test } from 'vitest';
import { folder, mesh, project, readyUrl, spec } from './project.fixture.ts';

test.each([
  [
    'serve model --providers openai,mistral',
    'There is no provider "mistral". There are: anthropic, openai, gemini.',
  ],
  ['serve model --providers openai,', 'A name is empty.'],
  ['serve tool --providers openai', '--providers needs the service "model".'],
  ['serve model --namespaces http', '--namespaces needs the service "tool".'],
  ['serve model --grace 30d', '--grace can be one day at most.'],
  ['publish --namespaces http', '--namespaces needs --tools.'],
])('pawl %s is refused', async (line, message) => {
  const { code, stderr } = await (await folder()).pawl(...line.split(' '));
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('a call that outlasts --grace is handed back to the next worker, without waiting for its lease', async () => {
  const replies = [new Promise(() => {}), { text: 'Second.' }];
  const { start, provider } = await project({ a: spec('a') }, () => replies.shift(), await mesh());
  const first = start(['serve', 'model', '--providers', 'gemini', 'openai', '--grace', '100ms']);
  const url = await readyUrl(start(['serve', 'reducer', 'gateway']));
  const run = start(['run', 'a', '--prompt', 'Go.'], { PAWL_URL: url });
  await expect.poll(() => provider.requests).toHaveLength(1);
  start(['serve', 'model']);
  const stopped = first.kill('SIGTERM');
  await expect.poll(() => provider.requests, { timeout: 20_000 }).toHaveLength(2);
  expect([(await stopped).code, (await run.ended).stdout]).toEqual([0, 'Second.\n']);
});

test('an external tool is held to the rules of a connector', async () => {
  const { write, pawl } = await folder();
  await write({
    'pawl.yaml': 'externalTools: { text: { count: { description: Counts., input: { type: string } } } }',
  });
  expect((await pawl('publish', '--tools')).stderr).toContain(
    'The input of text:count must describe an object',
  );
});
