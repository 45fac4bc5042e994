// Starts the built package as its users do, and reaches it through HTTP and the public NATS subjects alone.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import manifest from '../../package.json' with { type: 'json' };
import { post } from './http.mjs';

export const PAWL = fileURLToPath(new URL(`../../${manifest.bin.pawl}`, import.meta.url));
export const EACH_ALONE = ['gateway', 'reducer', 'model', 'tool', 'timer', 'inbox'];

const CONNECTOR = fileURLToPath(new URL('connector.mjs', import.meta.url));
const NODE_OPTIONS = deployed('NODE_OPTIONS', 'Dockerfile');
const versionOf = (program) =>
  /\d+\.\d+\.\d+/.exec(execFileSync(program, ['--version'], { encoding: 'utf8' }))[0];

/**
 * Each of `processes` is the arguments of one `pawl serve`, and the first must include the gateway.
 * `settings` is the content of pawl.yaml. Only what a run stores goes into `dir`.
 */
export async function startPawl({ dir, port, modelUrl, spawn, until, ...options }) {
  const { mesh = false, fsync = false, processes = ['all'], settings = {} } = options;
  const home = mkdtempSync(join(dirname(dir), 'pawl-'));
  const servers = mesh ? await startServers({ dir, home, port, fsync, spawn, until }) : undefined;

  const members = processes.map((services, index) => {
    const own = port + 3 + index;
    const config = join(home, `pawl-${index}.yaml`);
    const env = {
      ...process.env,
      ...servers?.env,
      NODE_OPTIONS,
      PAWL_CONFIG: config,
      PAWL_DATA_DIR: dir,
      PAWL_PORT: own,
    };
    let child;
    const member = {
      services,
      url: `http://127.0.0.1:${own}`,
      start(moreSettings) {
        writeFileSync(config, JSON.stringify({ connectors: [CONNECTOR], ...settings, ...moreSettings }));
        child = spawn(process.execPath, [PAWL, 'serve', ...services.split(' ')], { env });
        member.pid = child.pid;
        return until(() => read(`${member.url}/readyz`));
      },
      kill: () => child.kill('SIGKILL') && once(child, 'exit'),
    };
    return member;
  });
  await Promise.all(members.map((member) => member.start()));

  const gateway = port + 3;
  const publish = (file, source) => post(gateway, { file, source }, '/v1/definitions');
  return {
    members,
    servers: servers?.members ?? [],
    versions: [`pawl ${manifest.version}`, `NODE_OPTIONS=${NODE_OPTIONS}`, ...(servers?.versions ?? [])],
    get: async (path) => JSON.parse(await read(members[0].url + path)),
    publish,
    /** Every agent has a deadline, and so a timer for each run. */
    publishAgent(name, fields) {
      const spec = {
        name,
        provider: 'openai',
        baseURL: modelUrl,
        allowedToolNamespaces: ['bench'],
        maxIterations: 10_000,
        deadlineSeconds: 3600,
        ...fields,
      };
      return publish('SKILL.md', `---\n${JSON.stringify(spec)}\n---\nUse the tool.\n`);
    },
    ...(servers ? await overNats(servers.env.PAWL_NATS_URL) : overHttp(gateway)),
  };
}

async function startServers({ dir, home, port, fsync, spawn, until }) {
  const [nats, monitor, redis] = [port, port + 1, port + 2];
  const conf = join(home, 'nats.conf');
  mkdirSync(dir, { recursive: true });
  writeFileSync(
    conf,
    `listen: 127.0.0.1:${nats}
    http: 127.0.0.1:${monitor}
    jetstream { store_dir: ${JSON.stringify(dir)}${fsync ? ', sync_interval: always' : ''} }`,
  );
  const members = Object.entries({
    'nats-server': ['--config', conf],
    'redis-server': ['--bind', '127.0.0.1', '--port', redis, '--save', '', '--dir', home],
  }).map(([services, args]) => ({
    services,
    pid: spawn(services, args).pid,
  }));
  await until(() => read(`http://127.0.0.1:${monitor}/healthz`));
  return {
    members,
    env: { PAWL_NATS_URL: `nats://127.0.0.1:${nats}`, PAWL_REDIS_URL: `redis://127.0.0.1:${redis}` },
    versions: members.map(({ services }) => `${services} ${versionOf(services)}`),
  };
}

/** A variable as a file in deploy/ sets it, unless the caller has set it. */
function deployed(name, file) {
  const text = readFileSync(new URL(`../../deploy/${file}`, import.meta.url), 'utf8');
  return process.env[name] ?? new RegExp(`${name}=(\\S+)`).exec(text)[1];
}

function overHttp(port) {
  const send = async (type, { id, ...input }, query = '') =>
    JSON.parse(await post(port, { type, id, input }, `/v1/runs${query}`));
  return { begin: send, finish: (type, start) => send(type, start, '?wait=120'), stop() {} };
}

async function overNats(servers) {
  const nats = await connect({ servers, noAsyncTraces: true });
  const js = jetstream(nats);
  const waiting = new Map();
  nats.subscribe('*.result.*', {
    callback(error, message) {
      if (error) throw error;
      const run = message.json();
      waiting.get(run.id)?.(run);
      waiting.delete(run.id);
    },
  });
  const begin = (type, start) =>
    js.publish(type.replace(':', '.'), JSON.stringify(start), { timeout: 60_000 });
  return {
    begin,
    async finish(type, start) {
      const ended = new Promise((resolve) => waiting.set(start.id, resolve));
      await begin(type, start);
      return ended;
    },
    stop: () => nats.close(),
  };
}

export async function read(url) {
  const response = await fetch(url);
  const text = await response.text();
  if (!response.ok) throw new Error(`HTTP ${response.status} from ${url}: ${text}`);
  return text;
}
