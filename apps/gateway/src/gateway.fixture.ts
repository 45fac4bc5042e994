import 'reflect-metadata';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfig } from '@pawl/config';
import { createToolbox } from '@pawl/connectors';
import { checkDefinition } from '@pawl/definitions';
import { Host } from '@pawl/host';
import { InboxModule } from '@pawl/inbox';
import { ModelWorkerModule } from '@pawl/model-worker';
import { ReducerModule } from '@pawl/reducer';
import { Core } from '@pawl/runtime';
import { createSecrets } from '@pawl/secrets';
import { TimerModule } from '@pawl/timer';
import { ToolWorkerModule } from '@pawl/tool-worker';
import { Lifecycle } from '@pawl/transport';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { expect, onTestFinished, vi } from 'vitest';
import { GatewayModule } from './index.ts';

export function spec(name, fields = '') {
  const source = `---\nname: ${name}\nprovider: anthropic\nmodel: scripted\nmaxIterations: 4\n${fields}\n---\nHelp.\n`;
  return { file: `${name}/SKILL.md`, source };
}

const SPECS = [
  spec('echo'),
  spec(
    'clerk',
    'allowedToolNamespaces: [shop:refund]\napprovalNamespaces: [shop]\napprovalMode: before\napprovers: [finance]\nparallelToolCalls: true',
  ),
  spec('mailer', 'allowedToolNamespaces: [shop:mail]'),
  spec('manager', 'subAgents: [clerk]'),
];

const shop = {
  namespace: 'shop',
  operations: {
    refund: {
      description: 'Refunds an order.',
      input: { type: 'object', properties: { order: { type: 'number' } } },
      run: ({ order }) => ({ refunded: order }),
    },
    mail: {
      description: 'Loses its connection.',
      input: { type: 'object' },
      repeatable: false,
      run: () => Promise.reject(new Error('The connection broke.')),
    },
  },
};

/** An agent with a tool first calls it as often as its prompt says. Then any agent repeats its prompt, except `Busy.` */
const provider = {
  async generate({ messages, tools: [tool] }) {
    const prompt = messages[0].text;
    if (prompt === 'Busy.')
      return { ok: false, error: { code: 'LLM_ERROR', message: prompt }, retry: 'slow' };
    const calls = Array.from({ length: tool && messages.length === 1 ? Number(prompt) : 0 }, (_, order) => ({
      name: tool.name,
      args: tool.name.startsWith('shop')
        ? { order }
        : { [tool.name.startsWith('pawl') ? 'question' : 'prompt']: prompt },
    }));
    const usage = { inputTokens: 3, outputTokens: 2 };
    const value = { text: calls.length > 0 ? '' : prompt, calls, raw: null, finishReason: 'stop', usage };
    return { ok: true, value, usage };
  },
};

export const echo = (prompt = 'Hello.', more = {}) => ({
  type: 'agent:run',
  input: { agentRef: 'echo', prompt },
  ...more,
});

/** A run that waits until each of its refunds is approved. */
export const refund = (id, { agentRef = 'clerk', calls = 1 } = {}) => ({
  id,
  type: 'agent:run',
  input: { agentRef, prompt: String(calls) },
});

function dataFolder() {
  const dir = mkdtempSync(join(tmpdir(), 'pawl-gateway-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/**
 * Every service in embedded mode, on a loopback port, until the test ends.
 * `held` is a promise that keeps the host from serving.
 */
export async function serve({
  dir = dataFolder(),
  port = 0,
  reducer = true,
  held = undefined,
  settings = '',
  env = {},
  token = undefined,
} = {}) {
  writeFileSync(join(dir, 'pawl.yaml'), settings);
  const [config, secrets] = [await loadConfig({}, dir), createSecrets(env)];
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  let core;
  const useFactory = (found, lifecycle) => {
    core = found;
    if (held) lifecycle.preparations.unshift(() => held);
  };
  const host = await Host.start({
    config,
    log,
    port,
    definitions: await Promise.all(SPECS.map((file) => checkDefinition(file, {}))),
    services: [
      ...(reducer ? [ReducerModule] : []),
      TimerModule,
      InboxModule.notifying([], secrets),
      ModelWorkerModule.calling(provider),
      ToolWorkerModule.serving(createToolbox([shop])),
      await GatewayModule.on(config, secrets),
      { module: class Probe {}, providers: [{ provide: 'probe', inject: [Core, Lifecycle], useFactory }] },
    ],
  });
  let stopped;
  const stop = () => (stopped ??= host.stop(0));
  onTestFinished(stop);
  if (!held) await host.ready;

  const { url } = host;
  const { send, get, post } = requests(url, token);

  /** Starts a run, and gives its tasks once so many are open. */
  async function park(start, count = 1) {
    await post('/v1/runs', start);
    const tasks = async () => (await get(`/v1/tasks?runId=${start.id}`)).body.items;
    await expect.poll(tasks).toHaveLength(count);
    return tasks();
  }
  return {
    url,
    dir,
    port: Number(new URL(url).port),
    core,
    log,
    stop,
    send,
    get,
    post,
    park,
    as: (other) => requests(url, other),
  };
}

function requests(url, token) {
  const authorization = token && { authorization: `Bearer ${token}` };
  async function send(path, init) {
    const response = await fetch(url + path, { ...init, headers: { ...authorization, ...init.headers } });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
  }
  return {
    send,
    get: (path) => send(path, {}),
    post: (path, body) =>
      send(path, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      }),

    /** Collects the data of a stream's events, until it ends. */
    async listen(path) {
      const { status, body } = await fetch(url + path, {
        headers: { ...authorization, accept: 'text/event-stream' },
      });
      const stream = { status, events: [], ended: false };
      void body
        .pipeThrough(new TextDecoderStream())
        .pipeThrough(new EventSourceParserStream())
        .pipeTo(new WritableStream({ write: ({ data }) => void stream.events.push(JSON.parse(data)) }))
        .catch(() => undefined)
        .then(() => (stream.ended = true));
      return stream;
    },
  };
}

/** The topics that something in the process listens to, from now on. */
export function listeners({ broker }) {
  const topics = [];
  const listen = broker.listen.bind(broker);
  vi.spyOn(broker, 'listen').mockImplementation((topic, listener) => {
    topics.push(topic);
    const stop = listen(topic, listener);
    return () => {
      topics.splice(topics.indexOf(topic), 1);
      stop();
    };
  });
  return topics;
}

export function expectProblem({ status, headers, body }, expected, code, detail = /./) {
  expect(body).toEqual({
    type: 'about:blank',
    title: expect.any(String),
    status: expected,
    code,
    detail: expect.stringMatching(detail),
  });
  expect(status).toBe(expected);
  expect(headers.get('content-type')).toMatch(/^application\/problem\+json/);
}
