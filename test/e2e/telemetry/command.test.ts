import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freePort } from '@pawl/servers';
import { expect, test } from 'vitest';
import { callThenAnswer, project, spec } from '../cli/project.fixture.ts';
import { NOTE_SCRIPTS } from '../loaded-scripts.fixture.ts';
import { startCollector } from './collector.fixture.ts';

const KEY = 'key-that-must-not-leak';
const PROMPT = 'words-of-the-customer';

async function payer(env) {
  const agents = { payer: spec('payer', 'allowedToolNamespaces: [till]\nsecretRef: PROVIDER') };
  const { pawl, start, write, dir } = await project(agents, callThenAnswer, {
    ...env,
    PAWL_SECRET_PROVIDER: KEY,
  });
  await write({ 'note-scripts.cjs': NOTE_SCRIPTS });

  async function loadsSdk(...args) {
    expect(await start(args, { NODE_OPTIONS: '--require ./note-scripts.cjs' }).ended).toMatchObject({
      code: 0,
    });
    const urls = JSON.parse(await readFile(join(dir, 'scripts.json'), 'utf8'));
    expect(urls).toContainEqual(expect.stringContaining('/dist/cli/'));
    return urls.some((url) => url.includes('/@opentelemetry/sdk-node/'));
  }
  return { pawl, loadsSdk };
}

test('a run does not load the SDK unless an exporter is asked for', async () => {
  const { loadsSdk } = await payer({ OTEL_SERVICE_NAME: 'desk' });
  expect(await loadsSdk('run', 'payer', '--prompt', PROMPT)).toBe(false);
});

test('--help does not load it even then', async () => {
  const { loadsSdk } = await payer((await startCollector()).env);
  expect(await loadsSdk('--help')).toBe(false);
});

test('a command exports its trace before it exits, with what was said if that is asked for', async () => {
  const { env, spans, received } = await startCollector();
  const { loadsSdk } = await payer({
    ...env,
    OTEL_SERVICE_NAME: 'desk',
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
  });
  expect(await loadsSdk('run', 'payer', '--prompt', PROMPT)).toBe(true);

  expect(new Set(spans.map(({ trace, service }) => service + trace))).toEqual(
    new Set([`desk${spans[0].trace}`]),
  );
  const turn = spans.findLast(({ name }) => name === 'chat m1');
  const said = ['system_instructions', 'input.messages', 'output.messages'];
  expect(said.map((name) => JSON.parse(turn[`gen_ai.${name}`]))).toEqual([
    [{ type: 'text', content: 'Help.' }],
    [
      { role: 'user', parts: [{ type: 'text', content: PROMPT }] },
      { role: 'assistant', parts: [{ type: 'tool_call', name: 'till__pay', arguments: { amount: 5 } }] },
      { role: 'tool', parts: [{ type: 'tool_call_response', response: '{"paid":5}' }] },
    ],
    [{ role: 'assistant', parts: [{ type: 'text', content: 'Done: {"paid":5}' }], finish_reason: 'stop' }],
  ]);
  expect(spans.find(({ name }) => name === 'execute_tool till:pay')).toMatchObject({
    'gen_ai.tool.call.arguments': '{"amount":5}',
    'gen_ai.tool.call.result': '{"paid":5}',
  });
  for (const hidden of [KEY, '--prompt']) expect(received()).not.toContain(hidden);
});

test('a collector that is away costs a warning, and no run', async () => {
  const { pawl } = await payer({ OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${await freePort()}` });
  expect(await pawl('run', 'payer', '--prompt', PROMPT)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Done'),
    stderr: expect.stringContaining('Cannot export telemetry.'),
  });
});

test('a run and the message that it takes name each other in their spans, which hold no word of either', async () => {
  const collector = await startCollector();
  const { start, pawl } = await project(
    { a: spec('a', 'askUser: true') },
    ({ messages }) =>
      messages.length === 1
        ? { calls: [{ name: 'pawl__ask', args: { question: PROMPT } }] }
        : { text: 'Done.' },
    collector.env,
  );
  const say = (id) => ['run', 'a', '--prompt', PROMPT, '--id', id, '--conversation', 'c'];
  const server = start(['serve', 'all']);
  await server.shows('"msg":"ready"');
  await start(say('first')).shows('pawl tasks reply');
  await pawl(...say('second'));
  await pawl('runs', 'watch', 'second');
  await server.kill('SIGTERM');

  const spanOf = (name, id) =>
    collector.spans.find((span) => span.name === name && span['pawl.run.id'] === id);
  expect(spanOf('step message', 'first')['pawl.other_run.id']).toBe('second');
  expect(spanOf('invoke_agent a', 'second')['pawl.run.answered_by']).toBe('first');
  expect(collector.received()).not.toContain(PROMPT);
});
