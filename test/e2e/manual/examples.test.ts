import 'reflect-metadata';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { NestFactory } from '@nestjs/core';
import { loadConfig } from '@pawl/config';
import { checkDefinition } from '@pawl/definitions';
import { scriptedModel, startTestPawl } from '@pawl/testing';
import { checkPatch } from '@pawl/workflow';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { runEvent, taskEvent } from '../../../apps/gateway/src/contract/responses/index.ts';
import { envelopeIn } from '../../../libs/machines/workflow/src/checkpoint/envelope.ts';
import { DONE, useWorld } from '../world.fixture.ts';
import { BLOCKS, ROOT, textOf } from './pages.fixture.ts';
import { checkScript, commandsIn } from './shell.fixture.ts';

const DEFAULTS = { provider: 'anthropic', model: 'm', maxIterations: 4 };
const GATEWAY = 'http://127.0.0.1:7420';
const HALT = { kind: 'halt', status: 'completed' };

// Inside the checkout, so that the examples' imports resolve.
await mkdir(join(ROOT, '.pawl'), { recursive: true });
const folder = await mkdtemp(join(ROOT, '.pawl/manual-'));
afterAll(() => rm(folder, { recursive: true }));

let files = 0;

/** Writes an example, with the package's entries pointed at their source. */
async function write(name, text) {
  const path = join(folder, name);
  await mkdir(join(path, '..'), { recursive: true });
  await writeFile(
    path,
    text.replaceAll("from 'pawl'", "from '@pawl/client'").replaceAll("from 'pawl/", "from '@pawl/"),
  );
  return path;
}
await write('tsconfig.json', '{ "compilerOptions": { "experimentalDecorators": true } }');

const load = async (code) => import(await write(`example-${++files}.ts`, code));

/** Runs statements among the names that their page takes for granted, and gives what they log. */
async function run(code, scope = {}) {
  const imports = /^import .*$/gm;
  const logged = [];
  const given = { ...scope, console: { log: (...values) => logged.push(values.join(' ')) } };
  const head = `${code.match(imports)?.join('\n') ?? ''}\nexport default async ({ ${Object.keys(given)} }) =>`;
  await (await load(`${head} {${code.replace(imports, '')}\n};`)).default(given);
  return logged;
}

async function testPawl(options, turns) {
  const model = scriptedModel(turns);
  const pawl = await startTestPawl({ defaults: DEFAULTS, model, ...options });
  onTestFinished(() => pawl.close());
  return { pawl, model };
}

const agent = (name, fields = '') => ({
  file: 'SKILL.md',
  source: `---\nname: ${name}\n${fields}\n---\nHelp.`,
});
const valid = (file) => expect(checkDefinition(file, DEFAULTS)).resolves.toHaveProperty('ref');

const spec = (source) => valid({ file: 'SKILL.md', source });
const specFields = (fields) => valid(agent('example', fields));
const graph = (source) => valid({ file: 'example.json', source });
const node = (value, ...ends) =>
  graph(
    JSON.stringify({
      start: 'it',
      nodes: { it: value, ...Object.fromEntries(ends.map((id) => [id, HALT])) },
    }),
  );

async function config(text) {
  const file = await write(`pawl-${++files}.yaml`, text);
  await expect(loadConfig({ PAWL_CONFIG: file }, folder)).resolves.toMatchObject({ file });
}

const serviceTask = (xml) =>
  valid({
    file: 'example.bpmn',
    source: `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:pawl="https://kirto.dev/spec/flow/bpmn" id="d" targetNamespace="urn:d">
      <process id="p" isExecutable="true"><startEvent id="s"/><sequenceFlow id="f" sourceRef="s" targetRef="assess"/>${xml}</process>
    </definitions>`,
  });

const casePlan = (xml) =>
  valid({
    file: 'example.cmmn',
    source: `<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL" xmlns:pawl="https://kirto.dev/spec/flow/cmmn" targetNamespace="urn:d">
      <case id="c"><casePlanModel id="plan">${xml}</casePlanModel></case>
    </definitions>`,
  });

/** The blocks that have no check here, and why. */
const UNCHECKED = {
  'docs/architecture.md text 1': 'a diagram',
  'docs/telemetry.md plain 1': 'a diagram',
  'docs/cli.md text 1': 'output, whose form test/e2e/cli/terminal.test.ts checks',
  'docs/operating.md text 1': 'output, whose form test/e2e/cli/replay.test.ts checks',
  'docs/chat.md js 1': 'it needs React; test/e2e/chat runs the client that its hook wraps',
  'docs/dbos.md js 1': 'run by test/e2e/dbos/manual.test.ts',
  'docs/deploy.md yaml 1': 'rendered by test/e2e/deploy/chart.test.ts',
  'docs/mcp.md sh 1': 'the conformance suite needs Node 22',
  'docs/nats-security.md conf 1': 'served by test/e2e/mesh/security.test.ts',
  'docs/testing.md ts 1': 'it is libs/sdk/testing/src/example.test.ts',
  'docs/testing.md ts 4': 'it is libs/sdk/testing/src/conversation-example.test.ts',
  'docs/first-agent.md js 1': 'run below, as part of its project',
  'docs/first-agent.md js 2': 'run below, as part of its project',
};

/** A block that has no check of its own gets its language's. YAML is taken for a pawl.yaml, and JSON for a graph. */
const BY_LANGUAGE = { sh: checkScript, yaml: config, json: graph, md: spec, markdown: spec };

describe('the examples of the manual', () => {
  const world = useWorld('mesh');

  /** Publishes the agent that an example starts, and points the example at this mesh. */
  async function serving(name, text) {
    await world.agent({ name }, [DONE]);
    vi.stubEnv('PAWL_URL', world.pawl.url).stubEnv('PAWL_NATS_URL', world.nats.url);
    onTestFinished(() => vi.unstubAllEnvs());
    return text.replaceAll(GATEWAY, world.pawl.url);
  }

  const curl = (name) => async (text) => {
    const [[, ...args]] = commandsIn(await serving(name, text));
    const options = { H: { type: 'string' }, d: { type: 'string' } };
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    expect(new URL(positionals[0]).origin).toBe(new URL(world.pawl.url).origin);
    const response = await fetch(positionals[0], {
      method: 'POST',
      headers: [values.H.split(': ')],
      body: values.d,
    });
    expect(await response.text()).toContain(DONE.text);
  };

  const OWN = {
    'docs/a2a.md sh 1': curl('refund'),
    'docs/http-api.md sh 1': curl('helper'),
    'docs/inbox.md yaml 1': specFields,
    'docs/planning.md yaml 1': specFields,
    'docs/providers.md yaml 1': specFields,
    'docs/providers.md yaml 2': specFields,
    'docs/providers.md yaml 3': specFields,
    'docs/providers.md yaml 4': specFields,
    'docs/providers.md yaml 5': specFields,
    'docs/agent-specs.md yaml 1': specFields,
    'docs/agent-specs.md yaml 2': specFields,
    'docs/bpmn.md xml 1': serviceTask,
    'docs/bpmn.md xml 2': (xml) =>
      serviceTask(textOf('docs/bpmn.md xml 1').replace('</serviceTask>', () => `${xml}</serviceTask>`)),
    'docs/cmmn.md xml 1': (xml) =>
      casePlan(
        `<planItem id="i" definitionRef="pay"><itemControl><manualActivationRule/></itemControl></planItem>${xml}`,
      ),
    'docs/cmmn.md xml 2': (xml) =>
      casePlan(
        `<planItem id="settle" definitionRef="t"/><planItem id="next" definitionRef="t"><entryCriterion sentryRef="timed-out"/></planItem>${xml}<humanTask id="t"/>`,
      ),
    'docs/mcp.md json 1': (text) => node(JSON.parse(text), 'thank', 'remind'),
    'docs/workflows.md json 2': (text) =>
      node({ kind: 'assign', value: JSON.parse(text), writes: 'sku', edges: { ok: 'done' } }, 'done'),
    'docs/planning.md json 1'(text) {
      const lookup = { kind: 'tool', server: 'crm', tool: 'find', edges: { ok: 'done' } };
      expect(checkPatch({ start: 'lookup', nodes: { lookup, done: HALT } }, JSON.parse(text))).toMatchObject({
        ok: true,
      });
    },
    'docs/checkpoints.md json 2': (text) => expect(envelopeIn(JSON.parse(text))).toEqual(JSON.parse(text)),
    async 'docs/skills.md json 1'(text) {
      await world.pawl.publish(JSON.parse(text));
      expect((await world.pawl.definitions.get('agent', 'house-style')).files).toHaveLength(2);
    },
    'docs/inbox.md json 1': (text) => expect(taskEvent.parse(JSON.parse(text))).toEqual(JSON.parse(text)),
    'docs/http-api.md plain 1'(text) {
      const [, id, data] = /^id: (\d+)\ndata: (.*)$/.exec(text);
      expect(runEvent.parse(JSON.parse(data)).seq).toBe(Number(id));
    },
    async 'docs/http-api.md json 1'(text) {
      expect(await (await fetch(new URL('/v1/runs/r9', world.pawl.url))).json()).toEqual(JSON.parse(text));
    },
    async 'docs/conversations.md js 1'(text) {
      await world.run(await world.agent({}, [DONE]), { conversationId: 'ticket-7' });
      expect(await run(text, { pawl: world.pawl })).toEqual(['user: Go.', `assistant: ${DONE.text}`]);
    },
    async 'docs/client.md js 1'(text) {
      expect(await run(await serving('helper', text))).toEqual([DONE.text]);
    },
    async 'docs/client.md js 2'(text) {
      expect((await run(await serving('helper', text), { pawl: world.pawl })).at(-1)).toMatch(
        /^\d+ run\.completed$/,
      );
    },
    async 'docs/mcp-server.md js 1'(text) {
      const code = (await serving('refund', text)).replace('await client.callTool', 'const result = $&');
      const scope = { Client, StreamableHTTPClientTransport };
      expect(await run(`${code} console.log(result.content[0].text); await client.close();`, scope)).toEqual([
        DONE.text,
      ]);
    },
    async 'docs/nats.md ts 1'(text) {
      const { Complaints, ComplaintsModule } = await load(await serving('refund', text));
      const app = await NestFactory.createApplicationContext(ComplaintsModule, {
        logger: false,
        abortOnError: false,
      });
      onTestFinished(() => app.close());
      expect(await app.get(Complaints).settle('c-7', 'It broke.')).toMatchObject({
        id: 'c-7',
        startedBy: 'billing',
        output: DONE,
      });
    },
    async 'docs/connectors.md js 1'(text) {
      const { pawl, model } = await testPawl(
        {
          connectors: [(await load(text)).default],
          definitions: [agent('usher', 'allowedToolNamespaces: [theatre]')],
        },
        [{ calls: [{ tool: 'theatre:seats', args: { show: 'evening' } }] }, DONE],
      );
      await pawl.run({ agentRef: 'usher', prompt: 'Is there room?' });
      expect(model.requests[1].messages.at(-1).text).toBe('{"free":12}');
    },
    async 'docs/testing.md ts 2'(text) {
      const nodes = {
        ask: { kind: 'human', payload: 'Ship?', timeout_ms: 60_000, edges: { replied: 'build' } },
        build: { kind: 'wait', on_uri: 'builds://green', timeout_ms: 60_000, edges: { updated: 'soak' } },
        soak: { kind: 'wait', on_uri: 'builds://red', timeout_ms: 3_000_000, edges: { timeout: 'done' } },
        done: HALT,
      };
      const definitions = [{ file: 'release.json', source: JSON.stringify({ start: 'ask', nodes }) }];
      await run(text, { pawl: (await testPawl({ definitions }, [])).pawl, expect });
    },
    async 'docs/testing.md ts 3'(text) {
      const refund = agent('refund', 'provider: anthropic\nmodel: m\nmaxIterations: 2');
      const { pawl } = await testPawl({ definitions: [refund] }, [DONE]);
      const { id } = await pawl.run({ agentRef: 'refund', prompt: 'It broke.' });
      await write('replay/journals/refund.json', JSON.stringify(await pawl.journal(id)));
      await write('replay/agents/refund/SKILL.md', refund.source);
      await expect(run(text.replace(/'(?=journals|agents)/g, `'${folder}/replay/`))).resolves.toEqual([]);
    },
  };

  test.each(BLOCKS.filter(({ name }) => !(name in UNCHECKED)).map((block) => [block.name, block]))(
    '%s',
    async (name, { lang, text }) => {
      const check = OWN[name] ?? BY_LANGUAGE[lang];
      if (!check) throw new Error('This block has no check. Give it one, or a reason in UNCHECKED.');
      await check(text);
    },
  );

  test('each check and each reason is for a block that exists', () => {
    const names = BLOCKS.map(({ name }) => name);
    expect(Object.keys({ ...OWN, ...UNCHECKED }).filter((name) => !names.includes(name))).toEqual([]);
  });
});

test.each([
  'pawl runs lst',
  'npx pawl run a --promt "Hi."',
  `cd examples && KEY=1 pawl run a --input '{'`,
  'kubectl exec pod -- pawl doctor --loud',
  'npm run nothing',
  'node examples/nothing.mjs',
])('a wrong command is found: %s', (script) => {
  expect(() => checkScript(script)).toThrow();
});

describe('docs/first-agent.md, with each file saved under the name in its comment', async () => {
  for (const { page, lang, text } of BLOCKS) {
    if (page === 'docs/first-agent.md' && lang !== 'sh')
      await write(`first/${/^(?:\/\/|#) (\S+)$/m.exec(text)[1]}`, text);
  }
  await import(join(folder, 'first/goodwill.test.mjs'));
});
