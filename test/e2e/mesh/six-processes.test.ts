import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const run = promisify(execFile);

describe('npm run mesh', () => {
  let mesh;
  let output = '';
  let env;
  const services = () =>
    [...output.matchAll(/^(\w+) +pid (\d+) (\S+)$/gm)].map(([, name, pid, url]) => ({ name, pid, url }));

  beforeAll(async () => {
    const clean = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/^PAWL_(?!TEST_)/.test(name)),
    );
    mesh = spawn('npm', ['run', '--silent', 'mesh', '--', '--free-ports'], {
      env: clean,
      stdio: ['ignore', 'pipe', 'inherit'],
      detached: true,
    });
    const [, natsUrl, url] = await new Promise((resolve, reject) => {
      mesh.stdout.on('data', (chunk) => {
        const urls = /PAWL_NATS_URL=(\S+) .* PAWL_URL=(\S+)\n/.exec((output += chunk));
        if (urls) resolve(urls);
      });
      mesh.on('close', () => reject(new Error(`The mesh stopped:\n${output}`)));
    });
    env = { ...clean, PAWL_NATS_URL: natsUrl, PAWL_URL: url };
  });

  afterAll(async () => {
    // What Ctrl-C does.
    process.kill(-mesh.pid, 'SIGINT');
    await once(mesh, 'close');
    for (const { pid } of services()) expect(() => process.kill(Number(pid), 0)).toThrow('ESRCH');
  });

  test('runs six services as six processes, each with its probes', async () => {
    expect(services().map(({ name }) => name)).toEqual([
      'reducer',
      'model',
      'tool',
      'timer',
      'inbox',
      'gateway',
    ]);
    expect(new Set(services().map(({ pid }) => pid)).size).toBe(6);
    for (const { url } of services()) {
      const answers = await Promise.all(
        ['healthz', 'readyz', 'metrics'].map((path) => fetch(`${url}/${path}`)),
      );
      expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);
      expect(await answers[2].text()).toContain('pawl_ready 1');
    }
  });

  test.each([
    ['nats-caller.mjs', 'It is 11 °C and dry in Porto.'],
    ['nest-caller.mjs', 'It is 13 °C and dry in Tallinn.'],
    ['pawl-nest-caller.mjs', 'It is 11 °C and dry in Kyoto.'],
  ])('%s gets its answer, and exits', async (file, answer) => {
    const { stdout } = await run(process.execPath, [`examples/mesh/${file}`], { env });
    expect(stdout).toBe(`completed ${answer}\n`);
  });
});
