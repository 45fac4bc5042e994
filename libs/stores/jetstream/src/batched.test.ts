import { connect, errors } from '@nats-io/transport-node';
import { startNats } from '@pawl/servers';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { batched } from './batched.ts';

let server;
beforeAll(async () => void (server = await startNats()));
afterAll(() => server.stop());

async function open() {
  const dropped = vi.fn();
  const nats = batched(await connect({ servers: server.url }), dropped);
  onTestFinished(() => nats.close());
  return { nats, dropped };
}

test('publishes and requests keep their order, and each request gets its own answer', async () => {
  const { nats } = await open();
  const heard = [];
  nats.subscribe('order', {
    callback(_, message) {
      heard.push(message.string());
      message.respond(message.data);
    },
  });
  nats.publish('order', 'a');
  const answers = [nats.request('order', 'b'), nats.request('order', 'c')];
  nats.publish('order', 'd');
  await nats.flush();

  expect(heard).toEqual(['a', 'b', 'c', 'd']);
  expect((await Promise.all(answers)).map((answer) => answer.string())).toEqual(['b', 'c']);
});

test("a request fails as the client's own would", async () => {
  const { nats } = await open();
  nats.subscribe('silent');
  await expect(nats.request('nobody')).rejects.toSatisfy((error) => error.isNoResponders());
  await expect(nats.request('silent', '', { timeout: 10 })).rejects.toThrow(errors.TimeoutError);

  const unanswered = expect(nats.request('silent')).rejects.toThrow(errors.ClosedConnectionError);
  await nats.flush();
  await nats.close();
  await unanswered;
});

test('a message that cannot be sent is reported, and holds up no other', async () => {
  const { nats, dropped } = await open();
  const huge = new Uint8Array(nats.info.max_payload + 1);
  const next = nats.subscribe('next', { max: 1 });
  nats.publish('next', huge);
  const refused = expect(nats.request('next', huge)).rejects.toThrow('max_payload');
  nats.publish('next', 'small');

  for await (const message of next) expect(message.string()).toBe('small');
  await refused;
  expect(dropped).toHaveBeenCalledOnce();
});
