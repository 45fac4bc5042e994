import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PawlClient } from '@pawl/client';
import { expect } from 'vitest';
import { folder } from '../cli/project.fixture.ts';
import { API_KEY } from '../world.fixture.ts';

export const LEASE_SECONDS = 1;
export const LAB = { allowedToolNamespaces: ['lab'], parallelToolCalls: true };

export const hold = (tag) => ({ name: 'lab__hold', args: { tag } });
export const crash = (tag) => ({ name: 'lab__crash', args: { tag } });
export const stray = (tag) => ({ name: 'lab__stray', args: { tag } });

/** Each tool notes each attempt outside Pawl. `hold` then lasts until a file named by its tag appears. */
const CONNECTOR = `import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
const operation = (work) => ({
  description: 'Works.',
  input: { type: 'object' },
  async run({ tag }, { idempotencyKey: key, signal }) {
    appendFileSync('attempts.jsonl', JSON.stringify({ tag, key }) + '\\n');
    await work(tag, signal);
    return 'did ' + tag;
  },
});
export default { namespace: 'lab', operations: {
  hold: operation(async (tag, signal) => {
    while (!existsSync(tag)) await setTimeout(10, null, { signal });
  }),
  stray: operation(() => new Promise(() => setImmediate(() => { throw new Error('Jammed.'); }))),
  crash: operation(() => process.kill(process.pid, 'SIGKILL')),
} };`;

/** Runs services of a world's mesh as processes of the built command. They end with the test. */
export async function processesOf(world, natsUrl = world.nats.url) {
  const { dir, start, write } = await folder({
    PAWL_NATS_URL: natsUrl,
    PAWL_REDIS_URL: world.redis.url,
    PAWL_SECRET_PROVIDER: API_KEY,
  });
  const config = { connectors: ['lab.mjs'], leaseSeconds: LEASE_SECONDS, defaults: world.defaults };
  await write({ 'pawl.yaml': JSON.stringify(config), 'lab.mjs': CONNECTOR, 'attempts.jsonl': '' });

  async function serve(service, env = {}) {
    const server = start(['serve', service], env);
    await server.shows('"listening"');
    const { url } = JSON.parse(server.seen.stdout.split('\n').find((line) => line.includes('"listening"')));
    if (service === 'gateway') world.pawl = new PawlClient({ url });
    const probe = async (path) => (await fetch(`${url}/${path}`)).status;
    return { ...server, probe, ready: () => expect.poll(() => probe('readyz')).toBe(200) };
  }

  async function attempts() {
    const lines = (await readFile(join(dir, 'attempts.jsonl'), 'utf8')).split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  return {
    start,
    serve,
    attempts,
    tags: async () => (await attempts()).map(({ tag }) => tag).sort(),
    release: (tag) => write({ [tag]: '' }),
  };
}
