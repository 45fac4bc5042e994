import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { World } from '../world.fixture.ts';
import { ASKERS, CAST, LARGE, MODELS, RELEASES, shown } from './cast.fixture.ts';

// `npm run record-release`: keeps what this version stores, for every later one to open.

const folder = join(RELEASES, manifest.version);
if (existsSync(join(folder, 'proto.binpb'))) {
  throw new Error(
    `${manifest.version} is already recorded. Raise the version or, if it was never released, delete ${folder}.`,
  );
}
mkdirSync(folder, { recursive: true });

test('the messages', () => {
  execFileSync('npx', ['buf', 'build', '--exclude-source-info', '--output', join(folder, 'proto.binpb')]);
  expect(existsSync(join(folder, 'proto.binpb'))).toBe(true);
});

test.each(['embedded', 'mesh'])('runs in every state, %s', async (store) => {
  const world = new World(store, () => ({ eventsBetweenSnapshots: 3 }));
  await world.open();
  onTestFinished(() => world.close());
  for (const [name, [fields, script]] of Object.entries(CAST)) await world.agent({ name, ...fields }, script);
  const begin = (id, rest?) => world.begin(id, { id, context: { tenant: 'acme' }, ...rest });

  await world.end(await begin('plain'));
  await world.end(await begin('talker', { conversationId: 'talk', input: { prompt: 'First.' } }));
  await world.run('nobody', { id: 'failed' });

  for (const model of MODELS) await world.pawl.publish(model);
  for (const [id, start] of Object.entries(ASKERS))
    await world.tasks(await world.pawl.runs.start({ id, ...start }), 2);

  // With no timer service, the timeout and the retry stay armed.
  await world.restart(['reducer', 'model', 'tool', 'inbox', 'gateway']);
  world.handlers.set('large', () => LARGE);
  for (const tag of ['doubted', 'deferred'])
    world.handlers.set(tag, () => Promise.reject(new Error('Gone away.')));
  for (const id of ['large', 'before', 'after', 'responses', 'chat', 'overdue', 'parent', 'doubted']) {
    const run = await begin(id);
    await world.tasks(run);
    await expect.poll(() => world.pawl.runs.get(id)).toMatchObject({ status: 'waiting' });
  }
  await expect.poll(() => world.events({ id: 'parent~t1c1' }, 'tool.completed')).toHaveLength(1);
  await world.pawl.runs.fork('before', { id: 'fork', at: (await world.pawl.runs.events('before')).length });
  await begin('deferred');
  await expect.poll(() => world.events({ id: 'deferred' }, 'call.deferred')).toHaveLength(1);

  await world.restart(['reducer', 'model', 'gateway']);
  await begin('queued');
  await expect.poll(() => world.events({ id: 'queued' }, 'tool.requested')).toHaveLength(1);

  const ids = (await world.pawl.runs.list()).items.map(({ id }) => id).sort();
  const journals = await Promise.all(ids.map((id) => world.pawl.runs.journal(id)));
  const expected = { shown: await shown(world, ids), journals };
  writeFileSync(join(folder, `${store}.json.gz`), gzipSync(JSON.stringify(expected)));
  await world.withDataFolder((data) =>
    execFileSync('tar', ['-czf', join(folder, `${store}.tar.gz`), '-C', data, '.']),
  );
});
