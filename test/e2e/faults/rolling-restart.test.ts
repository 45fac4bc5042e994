import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { PawlClient } from '@pawl/client';
import { expect, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { folder, mesh, model, readyUrl, spec } from '../cli/project.fixture.ts';

const CALLERS = 16;
const MOST_RUNS = 5000;
const ROUNDS = 2;
const CALL_MS = 150;

const CONNECTOR = `import { appendFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
const operation = (name) => ({
  description: 'Works.',
  input: { type: 'object' },
  async run(_, { runId }) {
    appendFileSync('calls.txt', runId + ' ' + name + '\\n');
    await setTimeout(Math.random() * ${CALL_MS});
  },
});
export default { namespace: 'lab', operations: { look: operation('look'), pay: { ...operation('pay'), repeatable: false } } };`;

const AGENT = spec(
  'clerk',
  'allowedToolNamespaces: [lab]\napprovalNamespaces: [lab:pay]\napprovalMode: before',
);
const TURNS = [{ calls: [{ name: 'lab__look' }] }, { calls: [{ name: 'lab__pay' }] }, { text: 'Done.' }];
const NAP = row({ kind: 'wait', on_uri: 'app://never', timeout_ms: CALL_MS, edges: { timeout: 'done' } });

const turnOf = ({ messages }) => messages.filter(({ role }) => role === 'assistant').length;

test('a rolling restart of every service under load fails no run and repeats no call', async () => {
  const provider = await model((seen) => setTimeout(Math.random() * CALL_MS, TURNS[turnOf(seen)]));
  const { dir, start, write } = await folder(await mesh());
  const defaults = { provider: 'openai', model: 'm1', maxIterations: 5, baseURL: provider.baseURL('openai') };
  // The lease outlasts the test, so a job that a stopping process drops is never mended by its return.
  const config = { definitions: ['clerk.md'], connectors: ['lab.mjs'], leaseSeconds: 3600, defaults };
  await write({ 'pawl.yaml': JSON.stringify(config), 'lab.mjs': CONNECTOR, 'clerk.md': AGENT });

  const running = {};
  async function replace(service) {
    const server = start(['serve', service]);
    const url = await readyUrl(server);
    const old = running[service];
    running[service] = { ...server, url };
    // As Kubernetes does: new requests go to the new gateway, and those on their way have a moment to arrive.
    if (old && service === 'gateway') await fetch(`${old.url}/healthz`);
    return old?.kill('SIGTERM');
  }
  await Promise.all(SERVICES.map(replace));

  // No request is ever tried again, so each that a stop cuts off fails the test.
  const pawl = () => new PawlClient({ url: running.gateway.url, reconnectSeconds: 0 });
  async function ended(id) {
    for (;;) {
      const run = await (await fetch(`${running.gateway.url}/v1/runs/${id}?wait=1`)).json();
      if (run.status !== 'running' && run.status !== 'waiting') return run.status;
    }
  }
  async function oneRun(id) {
    await pawl().runs.start({ id, type: 'agent:run', input: { agentRef: 'clerk', prompt: id } });
    await pawl().runs.start({ id: `${id}-nap`, type: 'workflow:run', input: { workflow: NAP } });
    let tasks;
    while ((tasks = (await pawl().runs.get(id)).waitingOn.tasks).length === 0) await setTimeout(CALL_MS);
    await pawl().tasks.approve(tasks[0]);
    return [await ended(id), await ended(`${id}-nap`)];
  }

  const ids = [];
  const endings = [];
  let loaded = true;
  const load = Array.from({ length: CALLERS }, async () => {
    while (loaded && ids.length < MOST_RUNS) {
      ids.push(`run-${ids.length}`);
      endings.push(...(await oneRun(ids.at(-1)).catch((error) => [`${error.message} ${error.cause ?? ''}`])));
    }
  });

  const stops = [];
  for (const service of Array(ROUNDS).fill(SERVICES).flat()) {
    const before = endings.length;
    await expect.poll(() => endings.length).toBeGreaterThan(before);
    stops.push(await replace(service));
  }
  loaded = false;
  await Promise.all(load);

  expect(endings.filter((status) => status !== 'completed')).toEqual([]);
  expect(stops.map(({ code }) => code)).toEqual(Array(ROUNDS * SERVICES.length).fill(0));
  expect(stops.flatMap(({ stdout }) => stdout.match(/.*"level":[45]0.*/g) ?? [])).toEqual([]);
  const toolCalls = (await readFile(join(dir, 'calls.txt'), 'utf8')).trim().split('\n');
  expect(toolCalls.sort()).toEqual(ids.flatMap((id) => [`${id} look`, `${id} pay`]).sort());
  const modelCalls = provider.requests.map((seen) => `${seen.messages[0].text} ${turnOf(seen)}`);
  expect(modelCalls.sort()).toEqual(ids.flatMap((id) => TURNS.map((_, turn) => `${id} ${turn}`)).sort());
  console.info(
    `${ids.length * 2} runs and ${toolCalls.length + modelCalls.length} calls, through ${stops.length} restarts.`,
  );
}, 300_000);
