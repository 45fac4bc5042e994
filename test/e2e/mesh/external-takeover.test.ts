import { expect, test } from 'vitest';
import { folder } from '../cli/project.fixture.ts';
import { calling, DONE, shop, useWorld } from '../world.fixture.ts';

const world = useWorld('mesh');

test("a namespace passes to an external worker only once Pawl's own have made its waiting calls", async () => {
  const { write, pawl } = await folder({ PAWL_NATS_URL: world.nats.url, PAWL_REDIS_URL: world.redis.url });
  const operation = { description: 'Does it elsewhere.', input: { type: 'object' } };
  await write({ 'pawl.yaml': JSON.stringify({ externalTools: { shop: { do: operation } } }) });
  const register = () => pawl('publish', '--tools', '--namespaces', 'shop');
  const agent = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('waiting')), DONE]);
  await world.stop(['tool']);
  const run = await world.begin(agent);
  await expect.poll(() => world.queue('tool.shop')).toMatchObject({ waiting: 1 });

  expect((await register()).stderr).toContain("while calls wait for Pawl's own: 1 now");

  await world.start(['tool']);
  expect((await world.end(run)).status).toBe('completed');
  await expect.poll(() => world.queue('tool.shop')).toMatchObject({ waiting: 0, inFlight: 0 });
  expect((await register()).code).toBe(0);
  expect(await world.pawl.capabilities()).toContainEqual(
    expect.objectContaining({ name: 'shop:do', description: operation.description }),
  );
});
