import { randomBytes } from 'node:crypto';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { connect } from 'nats';
import { expect, test } from 'vitest';
import { calling, DONE, onBothStores, shop } from '../world.fixture.ts';

const PROMPT_BYTES = 800_000;
const TURNS = 100;
const BYTES_PER_TURN = 2000;

async function bytesInStreams({ nats }) {
  const connection = await connect({ servers: nats.url });
  const streams = await (await connection.jetstreamManager()).streams.list().next();
  await connection.close();
  return streams.reduce((sum, { state }) => sum + state.bytes, 0);
}

/** SQLite gives up its write-ahead log only when it is closed. */
async function bytesOnDisk(world) {
  await world.stop();
  const dir = world.config.dataDir;
  const files = await Promise.all((await readdir(dir)).map((name) => stat(join(dir, name))));
  await world.start();
  return files.reduce((sum, { size }) => sum + size, 0);
}

onBothStores('storage', (world) => {
  const stored = () => (world.store === 'mesh' ? bytesInStreams(world) : bytesOnDisk(world));

  test('an 800 KB prompt is stored once, and each of 100 turns adds only itself', async () => {
    const agent = await world.agent(
      { allowedToolNamespaces: ['shop'], provider: 'openai', maxIterations: TURNS },
      [...Array(TURNS - 1).fill(calling(shop('a'))), DONE],
    );
    // Random, so that compression cannot hide a copy.
    const prompt = randomBytes(PROMPT_BYTES).toString('base64').slice(0, PROMPT_BYTES);
    const before = await stored();
    const run = await world.run(agent, { input: { prompt } });
    const growth = (await stored()) - before;

    const requests = world.requests(agent);
    expect([run.status, requests.length, requests.at(-1).messages[0].text === prompt]).toEqual([
      'completed',
      TURNS,
      true,
    ]);
    expect(growth).toBeGreaterThan(PROMPT_BYTES / 2);
    expect(growth).toBeLessThan(PROMPT_BYTES + TURNS * BYTES_PER_TURN);
  });
});
