import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PawlClient } from '@pawl/client';
import { expect, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { callThenAnswer, gated, mesh, project, readyUrl, spec } from '../cli/project.fixture.ts';
import { CALLER, pathsOf, startCollector, TRACEPARENT } from './collector.fixture.ts';

const KEY = 'key-that-must-not-leak';
const PROMPT = 'words-of-the-customer';
const KEYED = 'secretRef: PROVIDER';

/** Notes the place in the trace that it was given. */
const TILL = `import { writeFileSync } from 'node:fs';
export default { namespace: 'till', operations: { pay: {
  description: 'Pays.',
  input: { type: 'object' },
  run(args, { trace }) {
    writeFileSync('trace.json', JSON.stringify(trace));
    return 'receipt-of-the-till';
  },
} } };`;

test("six processes make one trace under the caller's, through a retry, a child run, a wait and a restart", async () => {
  const [collector, servers] = await Promise.all([startCollector(), mesh()]);
  const faults = [{ status: 503 }];
  const { start, write, dir } = await project(
    {
      boss: spec('boss', `subAgents: [clerk]\n${KEYED}`),
      clerk: gated('clerk', 'before', KEYED),
    },
    (seen) => faults.shift() ?? callThenAnswer(seen),
    { ...servers, ...collector.env, PAWL_SECRET_PROVIDER: KEY },
  );
  await write({ 'till.mjs': TILL });
  const processes = SERVICES.map((service) => start(['serve', service]));
  const urls = await Promise.all(processes.map(readyUrl));
  const pawl = new PawlClient({ url: urls.at(-1) });

  await fetch(`${pawl.url}/v1/runs`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', traceparent: TRACEPARENT, tracestate: 'shop=1' },
    body: JSON.stringify({ id: 'r1', type: 'agent:run', input: { agentRef: 'boss', prompt: PROMPT } }),
  });
  const openTasks = async () => (await pawl.tasks.list()).items;
  await expect.poll(openTasks).toHaveLength(1);
  const { stdout: log } = await processes.shift().kill('SIGTERM');
  processes.push(start(['serve', 'reducer']));
  await pawl.tasks.approve((await openTasks())[0].id);
  expect(await pawl.runs.wait('r1')).toMatchObject({ status: 'completed' });

  const ends = await Promise.all(processes.map((each) => each.kill('SIGTERM')));
  expect(ends.map(({ code }) => code)).toEqual(SERVICES.map(() => 0));

  const spans = collector.spans.filter(({ trace }) => trace === CALLER.trace);
  const named = (name) => spans.find((span) => span.name === name);
  const boss = 'pawl-gateway: POST /v1/runs > pawl-reducer: invoke_agent boss';
  const clerk = `${boss} > pawl-reducer: invoke_agent clerk`;
  expect(pathsOf(spans, ({ service, name }) => `${service}: ${name}`)).toEqual(
    expect.arrayContaining([
      `${boss} > pawl-reducer: step start`,
      `${boss} > pawl-timer: fire timer`,
      `${boss} > pawl-model: chat m1`,
      `${clerk} > pawl-model: chat m1`,
      `${clerk} > pawl-inbox: wait task`,
      `${clerk} > pawl-tool: execute_tool till:pay`,
    ]),
  );
  expect(new Set(spans.map(({ id }) => id)).size).toBe(spans.length);
  expect(new Set(spans.map(({ state }) => state))).toEqual(new Set(['shop=1']));
  expect(named('invoke_agent boss').start).toBeLessThanOrEqual(named('wait task').start);
  expect(named('invoke_agent boss').end).toBeGreaterThanOrEqual(named('wait task').end);

  const model = {
    'gen_ai.provider.name': 'openai',
    'gen_ai.system': 'openai',
    'gen_ai.request.model': 'm1',
    'server.address': '127.0.0.1',
  };
  expect(spans.filter(({ name }) => name === 'chat m1')).toMatchObject([
    { ...model, 'error.type': 'unavailable', status: { code: 2 }, 'pawl.attempt': 1 },
    ...['boss', 'clerk', 'clerk', 'boss'].map((agent) => ({
      ...model,
      'gen_ai.agent.name': agent,
      'gen_ai.usage.input_tokens': 10,
      'gen_ai.usage.output_tokens': 5,
    })),
  ]);
  expect(collector.points).toEqual(
    expect.arrayContaining(
      [
        { name: 'gen_ai.client.token.usage', 'gen_ai.token.type': 'input', count: 4, sum: 40 },
        { name: 'gen_ai.client.operation.duration', 'error.type': 'unavailable', count: 1 },
      ].map((point) => expect.objectContaining({ ...model, ...point })),
    ),
  );

  const under = (name) => ({ traceparent: `00-${CALLER.trace}-${named(name).id}-01`, tracestate: 'shop=1' });
  expect(JSON.parse(await readFile(join(dir, 'trace.json'), 'utf8'))).toEqual(under('execute_tool till:pay'));
  expect(JSON.parse(log.split('\n').find((line) => line.includes('A call failed')))).toMatchObject({
    runId: 'r1',
    trace_id: CALLER.trace,
    span_id: named('invoke_agent boss').id,
  });

  for (const hidden of [KEY, PROMPT, 'Help.', 'receipt-of-the-till'])
    expect(collector.received()).not.toContain(hidden);
});
