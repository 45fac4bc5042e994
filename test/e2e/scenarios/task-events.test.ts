import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { connect } from '@nats-io/transport-node';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { calling, DONE, notOnDbos, onBothStores, pay, useWorld } from '../world.fixture.ts';

const SECRET = `whsec_${Buffer.from('a key of thirty-two bytes, or so').toString('base64')}`;
const GATED = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };

/** `/chat` takes every event, and `/mail` none while it is down. */
const receiver = { taken: [], refused: [], down: false };
const server = createServer(async (request, response) => {
  const event = new Webhook(SECRET).verify(await text(request), request.headers);
  const down = receiver.down && request.url === '/mail';
  receiver[down ? 'refused' : 'taken'].push({ path: request.url, event });
  response.writeHead(down ? 503 : 204).end();
});
beforeAll(async () => {
  process.env.PAWL_SECRET_HOOK = SECRET;
  await once(server.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => void server.close());

const settings = () => ({
  webhooks: ['chat', 'mail'].map((path) => ({
    url: `http://127.0.0.1:${server.address().port}/${path}`,
    secretRef: 'HOOK',
  })),
});

const heard = (list, path, run) =>
  list
    .filter((each) => each.path === path && each.event.task.runId === run.id)
    .map(({ event }) => event)
    .sort((a, b) => a.seq - b.seq);

onBothStores(
  'webhooks',
  (world) => {
    const begin = async () => world.begin(await world.agent(GATED, [calling(pay('private')), DONE]));

    test("get each of a task's events, signed, and without the call's arguments", async () => {
      const run = await begin();
      const [{ id }] = await world.tasks(run);
      await world.pawl.tasks.claim(id);
      await world.pawl.tasks.release(id);
      await world.pawl.tasks.approve(id, { comment: 'Fine, é.' });
      await expect
        .poll(() => heard(receiver.taken, '/chat', run))
        .toMatchObject([
          { type: 'task.opened', task: { id, kind: 'approval', tool: 'pay:send', groups: ['approvers'] } },
          { type: 'task.claimed', by: 'local' },
          { type: 'task.released', by: 'local' },
          { type: 'task.decided', verdict: 'approved', by: 'local', comment: 'Fine, é.' },
        ]);
      expect(JSON.stringify(receiver.taken)).not.toContain('private');
    });

    test('one that is down delays no other, and gets its events after a restart', async () => {
      receiver.down = true;
      const run = await begin();
      await world.tasks(run);
      await world.pawl.runs.cancel(run.id);
      const types = (path) => [...new Set(heard(receiver.taken, path, run).map(({ type }) => type))];
      await expect.poll(() => types('/chat')).toEqual(['task.opened', 'task.withdrawn']);
      await expect.poll(() => heard(receiver.refused, '/mail', run)).not.toEqual([]);

      await world.restart();
      receiver.down = false;
      await expect.poll(() => types('/mail')).toEqual(['task.opened', 'task.withdrawn']);
      expect(heard(receiver.taken, '/mail', run)[0].id).toBe(heard(receiver.taken, '/chat', run)[0].id);
      expect(world.logs.join()).not.toContain(SECRET);
    });
  },
  settings,
);

describe('on the mesh', () => {
  const world = useWorld('mesh');

  test('task events go out on task.event.<type>', async () => {
    const nats = await connect({ servers: world.nats.url });
    onTestFinished(() => nats.close());
    const messages = [];
    nats.subscribe('task.event.>', {
      callback: (_, message) => void messages.push([message.subject, message.json()]),
    });
    await nats.flush();
    const run = await world.run(
      await world.agent({ ...GATED, approvalTimeoutSeconds: 0.2 }, [calling(pay('a'))]),
    );
    await expect
      .poll(() => Object.fromEntries(messages))
      .toMatchObject({
        'task.event.opened': { type: 'task.opened', task: { runId: run.id } },
        'task.event.expired': { type: 'task.expired', task: { runId: run.id } },
      });
  });
});

notOnDbos('webhooks', 'It refuses the setting, and has no NATS subjects.');
