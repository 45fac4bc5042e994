import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { PawlClient } from '@pawl/client';
import { loadConfig } from '@pawl/config';
import { startFakeProvider } from '@pawl/fake-providers';
import { replay } from '@pawl/kernel';
import { MACHINES } from '@pawl/runtime';
import { startNats, startRedis } from '@pawl/servers';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { launch, SERVICES } from '../../apps/cli/src/launch.ts';
import { newDatabase } from './postgres.fixture.ts';

export const API_KEY = 'key-that-must-not-leak';

/**
 * A whole Pawl, a scripted provider, and tools that record their calls: `shop:do`, `pay:send`, and
 * `mail:post`, which must not repeat.
 * On the mesh each service has its own connection and its own caches, as it would in its own process.
 */
export class World {
  pawl: PawlClient;
  provider;
  nats;
  redis;
  dbosUrl;
  /** The calls that reached a tool, in order. */
  calls = [];
  /** What a tool does for a tag. By default it answers `did <tag>`. */
  handlers = new Map();
  toolDescription = 'Does a thing.';
  logs = [];
  private scripts = new Map();
  private hosts = new Map();
  private config;
  private folder;
  private agents = 0;

  /** `settings` gives more configuration. The token of each user in its `auth` is their name, and `pawl` is the first's. */
  constructor(
    readonly store: 'embedded' | 'mesh' | 'dbos',
    private readonly settings = () => ({}),
  ) {}

  async open() {
    if (this.store === 'mesh') [this.nats, this.redis] = await Promise.all([startNats(), startRedis()]);
    if (this.store === 'dbos') this.dbosUrl = await newDatabase();
    await this.prepare({
      PAWL_NATS_URL: this.nats?.url,
      PAWL_REDIS_URL: this.redis?.url,
      PAWL_DBOS_URL: this.dbosUrl,
    });
    await this.start();
  }

  /** All but the servers and the services. */
  async prepare(env) {
    process.env.PAWL_SECRET_PROVIDER = API_KEY;
    this.folder = await mkdtemp(join(tmpdir(), 'pawl-e2e-'));
    this.provider = await startFakeProvider({
      apiKey: API_KEY,
      reply: (seen) => this.scripts.get(seen.model)(seen),
    });
    const config = await loadConfig(env, this.folder);
    this.config = { ...config, leaseSeconds: 2, defaults: this.defaults, ...this.settings() };
    for (const { secretRef, user } of this.config.auth?.tokens ?? [])
      process.env[`PAWL_SECRET_${secretRef}`] = user;
  }

  get defaults() {
    const baseURL = this.provider.baseURL('anthropic');
    return {
      provider: 'anthropic',
      model: 'default-model',
      baseURL,
      secretRef: 'PROVIDER',
      maxIterations: 4,
    };
  }

  /** Stops everything, and lets `use` read or replace the folder that holds the record. */
  async withDataFolder(use) {
    await this.stop();
    await this.nats?.kill();
    await use(this.nats?.dir ?? this.config.dataDir);
    await this.nats?.restart();
  }

  async close() {
    await this.stop();
    await Promise.all([this.provider.close(), this.nats?.stop(), this.redis?.stop()]);
    await rm(this.folder, { recursive: true });
  }

  /** Starts these services: one host for each on the mesh, and one for all when embedded. */
  async start(services = SERVICES, { key = '', config = {}, provider = undefined } = {}) {
    const record = (fields, message) => this.logs.push(JSON.stringify({ ...fields, message }));
    const log = { info: record, warn: record, error: record };
    const groups = this.store === 'mesh' ? services.map((service) => [service]) : [services];
    await Promise.all(
      groups.map(async (group) => {
        const options = {
          config: { ...this.config, ...config },
          log,
          port: 0,
          provider,
          connectors: this.connectors(),
        };
        const host = await launch({ ...options, services: group });
        this.hosts.set(group.join() + key, host);
        await host.ready;
        if (group.includes('gateway')) this.pawl = this.as(this.config.auth?.tokens[0].user, host.url);
      }),
    );
  }

  as(token, url = this.pawl.url) {
    return new PawlClient({ url, token });
  }

  /** Where these hosts, or all, answer their probes. */
  urls(names = [...this.hosts.keys()]) {
    return names.map((name) => this.hosts.get(name).url);
  }

  /** The core of a host, for a test that must act below the API. */
  core(name) {
    return this.hosts.get(name).core;
  }

  /** Stops hosts by name, or all, handing back whatever they hold. */
  async stop(names = [...this.hosts.keys()]) {
    await Promise.all(names.map((name) => this.hosts.get(name).stop(0)));
    for (const name of names) this.hosts.delete(name);
  }

  async restart(services = SERVICES) {
    await this.stop();
    await this.start(services);
  }

  /** Publishes an agent. `script` is its model: a list of turns, whose last repeats, or a function. */
  async agent(fields, script, instruction = 'Be brief.') {
    const name = fields.name ?? `agent${++this.agents}`;
    const provider = fields.provider ?? 'anthropic';
    const spec = {
      name,
      provider,
      model: name,
      baseURL: this.provider.baseURL(provider),
      secretRef: 'PROVIDER',
      ...fields,
    };
    this.script(spec.model, script);
    await this.pawl.publish({ file: 'SKILL.md', source: `---\n${stringify(spec)}---\n${instruction}\n` });
    return name;
  }

  script(model, script) {
    const turnOf = (seen) => seen.messages.filter(({ role }) => role === 'assistant').length;
    this.scripts.set(model, Array.isArray(script) ? (seen) => script[turnOf(seen)] ?? script.at(-1) : script);
  }

  begin(agentRef, { input = {}, ...rest } = {}) {
    return this.pawl.runs.start({ type: 'agent:run', input: { agentRef, prompt: 'Go.', ...input }, ...rest });
  }

  /** Starts a graph, inline. */
  flow(workflow, input = {}, rest = {}) {
    return this.pawl.runs.start({ type: 'workflow:run', input: { workflow, ...input }, ...rest });
  }

  async run(agentRef, start?) {
    return this.end(await this.begin(agentRef, start));
  }

  end(run) {
    return this.pawl.runs.wait(run.id);
  }

  /** Waits until a run and its descendants have this many open tasks. */
  async tasks(run, count = 1) {
    let items;
    await expect
      .poll(async () => (items = (await this.pawl.tasks.list({ runId: run.id })).items))
      .toHaveLength(count);
    return items;
  }

  async events(run, type) {
    return (await this.pawl.runs.events(run.id))
      .filter((event) => event.type === type)
      .map(({ data }) => data);
  }

  /** A queue, as the fleet shows it. */
  async queue(name) {
    return (await this.pawl.fleet()).queues.find((each) => each.name === name);
  }

  /** Replays the journal of every run that is listed. */
  async divergences() {
    const found = [];
    for (const { id } of (await this.pawl.runs.list({ limit: 200 })).items) {
      const journal = await this.pawl.runs.journal(id).catch((error) => {
        if (error.code !== 'RUN_NOT_FOUND') throw error;
      });
      const divergence = journal && replay(MACHINES, journal.entries);
      if (divergence) found.push({ id, ...divergence });
    }
    return found;
  }

  /** The requests that an agent's model got. */
  requests(model) {
    return this.provider.requests.filter((seen) => seen.model === model);
  }

  /** The tool results in the last request that an agent's model got. */
  results(model) {
    return this.requests(model)
      .at(-1)
      .messages.flatMap(({ results = [] }) => results.map(({ content }) => content));
  }

  get tags() {
    return this.calls.map(({ args }) => args.tag);
  }

  /** The idempotency key that a run gives to one of its calls. */
  async keyOf(run, effectId) {
    const { data } = (await this.pawl.runs.events(run.id)).findLast(({ data }) => data.keySuffix);
    return `${run.id}.${effectId}.${data.keySuffix}`;
  }

  /** Makes the tool stop at this tag until `release` is called. */
  hold(tag) {
    let release;
    const released = new Promise((resolve) => (release = () => resolve(`did ${tag}`)));
    this.handlers.set(tag, () => released);
    return release;
  }

  /** Outlasts a deadline of this many seconds. Only on DBOS does it end, since nothing aborts a call there. */
  outlast(seconds, result, signal) {
    return this.store === 'dbos' ? setTimeout(seconds * 1000, result) : hanging({ signal });
  }

  private connectors() {
    const operation = {
      description: this.toolDescription,
      input: { type: 'object', properties: { tag: { type: 'string' } }, required: ['tag'] },
      run: (args, call) => {
        this.calls.push({ args, ...call });
        return (this.handlers.get(args.tag) ?? (() => `did ${args.tag}`))(args, call);
      },
    };
    return [
      { namespace: 'shop', operations: { do: operation } },
      { namespace: 'pay', operations: { send: operation } },
      { namespace: 'mail', operations: { post: { ...operation, repeatable: false } } },
    ];
  }
}

/** Gives the tests of the enclosing block a world. Each fails if the provider rejected one of its requests,
 * and the block fails if a run that they left does not replay. */
export function useWorld(store, settings?) {
  const world = new World(store, settings);
  beforeAll(() => world.open());
  afterAll(async () => {
    try {
      expect(await world.divergences()).toEqual([]);
    } finally {
      await world.close();
    }
  });
  afterEach(() => {
    world.calls = [];
    world.handlers.clear();
    expect(world.provider.rejections.splice(0)).toEqual([]);
  });
  return world;
}

export function onBothStores(title, suite: (world: World) => void, settings?) {
  describe.each(['embedded', 'mesh'])(`${title} (%s)`, (store) => suite(useWorld(store, settings)));
}

/** On both stores, and on the DBOS host. */
export function onEveryHost(title, suite: (world: World) => void, settings?) {
  onBothStores(title, suite, settings);
  describe(`${title} (dbos)`, () => suite(useWorld('dbos', settings)));
}

/** For suites that one host is enough for. The long tests run them again, on DBOS. */
export const ONE_HOST = process.env.PAWL_TEST_HOST ?? 'embedded';

/** On both stores, and in the long tests on the DBOS host. */
export function onStoresOrDbos(title, suite: (world: World) => void, settings?) {
  if (ONE_HOST === 'dbos') describe(`${title} (dbos)`, () => suite(useWorld('dbos', settings)));
  else onBothStores(title, suite, settings);
}

/** For a test that does not apply to the DBOS host. There it is reported as skipped, with the reason. */
export function unlessOnDbos(world: World, reason: string) {
  return (title, body) => (world.store === 'dbos' ? notOnDbos(title, reason) : test(title, body));
}

export function notOnDbos(title: string, reason: string) {
  test(`${title} (dbos)`, ({ skip }) => skip(reason));
}

export const shop = (tag, rest?) => ({ name: 'shop__do', args: { tag }, ...rest });
export const pay = (tag, rest?) => ({ name: 'pay__send', args: { tag }, ...rest });
export const mail = (tag) => ({ name: 'mail__post', args: { tag } });
export const delegate = (agent, prompt = 'Help.') => ({ name: `agent__${agent}`, args: { prompt } });
export const calling = (...calls) => ({ calls });
export const DONE = { text: 'Done.' };

/** A model turn that lasts until its caller hangs up. */
export const hanging = ({ signal }) =>
  new Promise((resolve) => signal.addEventListener('abort', () => resolve({ hangUp: true })));

export function toolError(code, message = 'It cannot be done.') {
  return () => {
    throw Object.assign(new Error(message), { name: 'ToolError', code });
  };
}
