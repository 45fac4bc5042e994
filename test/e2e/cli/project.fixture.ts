import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { spawn as spawnOnTerminal } from '@lydell/node-pty';
import { startFakeProvider } from '@pawl/fake-providers';
import { startNats, startRedis } from '@pawl/servers';
import { expect, onTestFinished } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../../..');
const MAIN = join(ROOT, 'dist/cli/main.js');

export const spec = (name, fields = '', body = 'Help.') => `---\nname: ${name}\n${fields}\n---\n${body}\n`;

export const gated = (name, mode = 'before', more = '') =>
  spec(name, `allowedToolNamespaces: [till]\napprovalNamespaces: [till]\napprovalMode: ${mode}\n${more}`);

/** Notes each payment in paid.txt, and leaves a timer running, as real connectors do. */
const TILL = `import { appendFileSync } from 'node:fs';
setInterval(() => {}, 1000);
export default { namespace: 'till', operations: { pay: {
  description: 'Pays.',
  input: { type: 'object' },
  run(args, { context }) {
    console.log('the till rings');
    appendFileSync('paid.txt', JSON.stringify({ args, context }) + '\\n');
    return { paid: args.amount };
  },
} } };`;

/** Calls the first tool on offer, then answers with its result. Without tools, it repeats the prompt. */
export function callThenAnswer({ tools, messages }) {
  const last = messages.at(-1);
  if (last.role === 'tool') return { text: `Done: ${last.results[0].content}` };
  if (tools.length === 0) return { text: `You said: ${last.text}` };
  const [{ name }] = tools;
  return { calls: [{ name, args: name.startsWith('agent__') ? { prompt: 'Pay.' } : { amount: 5 } }] };
}

/** An empty folder, and ways to run the built command in it. All of it ends with the test. */
export async function folder(baseEnv = {}) {
  const dir = await mkdtemp(join(tmpdir(), 'pawl-cli-'));
  const processes = [];
  onTestFinished(async () => {
    await Promise.all(processes.map((each) => each.kill('SIGKILL')));
    await rm(dir, { recursive: true, force: true });
  });
  const environment = (env) => ({ PATH: process.env.PATH, PAWL_PORT: '0', ...baseEnv, ...env });

  function start(args, env = {}, main = MAIN) {
    const child = spawn(process.execPath, [main, ...args], { cwd: dir, env: environment(env) });
    const seen = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (seen[name] += text));
    const ended = once(child, 'close').then(([code]) => ({ code, ...seen }));
    const started = {
      child,
      seen,
      ended,
      shows: (text) => expect.poll(() => seen.stdout + seen.stderr).toContain(text),
      kill: (signal) => (child.kill(signal), ended),
    };
    processes.push(started);
    return started;
  }

  function onTerminal(args) {
    const env = environment({ TERM: 'xterm-256color' });
    const terminal = spawnOnTerminal(process.execPath, [MAIN, ...args], { cwd: dir, env, cols: 120 });
    let raw = '';
    terminal.onData((text) => (raw += text));
    const screen = () => stripVTControlCharacters(raw).replaceAll('\r', '');
    const ended = new Promise((done) => terminal.onExit(({ exitCode }) => done(exitCode)));
    const started = {
      screen,
      ended,
      type: (keys) => terminal.write(keys),
      shows: (text) => expect.poll(screen).toContain(text),
      kill: (signal) => (terminal.kill(signal), ended),
    };
    processes.push(started);
    return started;
  }

  async function write(files) {
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(dir, name)), { recursive: true });
      await writeFile(join(dir, name), content);
    }
  }

  const pawl = (...args) => start(args).ended;
  const json = async (...args) => JSON.parse((await pawl(...args, '--json')).stdout);
  return { dir, start, onTerminal, write, pawl, json };
}

export async function model(reply) {
  const provider = await startFakeProvider({ reply });
  onTestFinished(() => provider.close());
  return provider;
}

/** The variables of a new, empty mesh. */
export async function mesh(natsOptions = {}) {
  const servers = await Promise.all([startNats(natsOptions), startRedis()]);
  onTestFinished(() => Promise.all(servers.map((server) => server.stop())));
  return { PAWL_NATS_URL: servers[0].url, PAWL_REDIS_URL: servers[1].url };
}

/** A folder whose agents use the till and a scripted provider. */
export async function project(agents, reply = callThenAnswer, env = {}) {
  const provider = await model(reply);
  const made = await folder(env);
  const defaults = { provider: 'openai', model: 'm1', maxIterations: 5, baseURL: provider.baseURL('openai') };
  await made.write({
    'pawl.yaml': JSON.stringify({ definitions: ['agents'], connectors: ['till.mjs'], defaults }),
    'till.mjs': TILL,
    'agents/README.md': '',
    ...Object.fromEntries(Object.entries(agents).map(([name, source]) => [`agents/${name}.md`, source])),
  });
  return { ...made, provider };
}

/** The id in the first hint that a run without a terminal prints. */
export async function awaitedTask(run) {
  await run.shows('pawl tasks reject');
  return /pawl tasks approve (\S+)/.exec(run.seen.stderr)[1];
}

/** The URL that `pawl serve` logs when it is ready. */
export async function readyUrl(server) {
  await server.shows('"msg":"ready"');
  return JSON.parse(server.seen.stdout.split('\n').find((line) => line.includes('"ready"'))).url;
}

/** A copy of an example, whose provider is scripted. */
export async function example(name, reply) {
  const made = await folder();
  await cp(join(ROOT, 'examples', name), made.dir, { recursive: true });
  const config = await readFile(join(made.dir, 'pawl.yaml'), 'utf8');
  await made.write({ 'pawl.yaml': `${config}  baseURL: ${(await model(reply)).baseURL('anthropic')}\n` });
  return made;
}
