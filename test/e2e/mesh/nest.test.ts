import 'reflect-metadata';
import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ClientProxyFactory, ClientsModule, EventPattern, Transport } from '@nestjs/microservices';
import { PawlClientProxy } from '@pawl/nest';
import { freePort, startNats } from '@pawl/servers';
import { firstValueFrom } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { calling, DONE, hanging, shop, useWorld } from '../world.fixture.ts';

describe('NestJS callers', () => {
  const world = useWorld('mesh');

  function closing(client) {
    onTestFinished(() => client.close());
    return client;
  }
  const proxy = (options = {}) => closing(new PawlClientProxy({ url: world.nats.url, ...options }));
  const send = (client, data, pattern = 'agent.run') =>
    firstValueFrom(client.send(pattern, { prompt: 'Go.', ...data }));

  test('a stock client starts runs with emit and with send, whose own id is not taken for the run', async () => {
    const stock = closing(
      ClientProxyFactory.create({ transport: Transport.NATS, options: { servers: [world.nats.url] } }),
    );
    const agentRef = await world.agent({}, [DONE]);
    await firstValueFrom(stock.emit('agent.run', { id: 'emitted', agentRef, prompt: 'Go.' }), {
      defaultValue: null,
    });
    const receipt = await send(stock, { agentRef });

    for (const id of ['emitted', `${receipt.stream}-${receipt.seq}`]) {
      expect((await world.end({ id })).output).toEqual({ text: 'Done.' });
    }
  });

  test('send gives a message that joins the run in progress the outcome of that run', async () => {
    const agentRef = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('held')), DONE]);
    const release = world.hold('held');
    const client = proxy();
    const first = send(client, { id: 'working', agentRef, conversationId: 'c' });
    await expect.poll(() => world.tags).toEqual(['held']);
    const second = send(client, { id: 'added', agentRef, conversationId: 'c', whenBusy: 'join' });
    await expect.poll(() => world.events({ id: 'working' }, 'message.joined')).toHaveLength(1);
    release();

    expect(await second).toMatchObject({ id: 'added', answeredBy: 'working', output: (await first).output });
  });

  test('a stock event handler gets the final run as its payload', async () => {
    const heard = [];
    class Results {
      onResult(run) {
        heard.push(run);
      }
    }
    EventPattern('agent.result.*')(
      Results.prototype,
      'onResult',
      Object.getOwnPropertyDescriptor(Results.prototype, 'onResult'),
    );
    Controller()(Results);
    class App {}
    Module({ controllers: [Results] })(App);
    const options = { transport: Transport.NATS, options: { servers: [world.nats.url] }, logger: false };
    await closing(await NestFactory.createMicroservice(App, options)).listen();

    const run = await world.run(await world.agent({}, [DONE]));
    await expect.poll(() => heard).toContainEqual(run);
  });

  test('our client is injected by ClientsModule, and send resolves with the final run', async () => {
    const options = { url: world.nats.url, caller: 'billing' };
    class App {}
    Module({ imports: [ClientsModule.register([{ name: 'PAWL', customClass: PawlClientProxy, options }])] })(
      App,
    );
    const app = closing(await NestFactory.createApplicationContext(App, { logger: false }));

    const run = await send(app.get('PAWL'), { agentRef: await world.agent({}, [DONE]) });
    expect(run).toMatchObject({ status: 'completed', startedBy: 'billing', output: { text: 'Done.' } });
  });

  test('emit confirms a start and gives its id, which can then be cancelled', async () => {
    const client = proxy();
    const run = await firstValueFrom(
      client.emit('agent.run', { agentRef: await world.agent({}, hanging), prompt: 'Go.' }),
    );
    await firstValueFrom(client.emit('agent.cancel', run));
    expect((await world.end(run)).status).toBe('cancelled');
  });

  test('a large output is resolved', async () => {
    const text = 'long '.repeat(300_000);
    const run = await send(proxy(), { agentRef: await world.agent({}, [{ text }]) }, 'ai.generate');
    expect([run.output.text === text, run.outputRef]).toEqual([true, undefined]);
  });

  test('a clashing start is refused to its own sender only', async () => {
    const release = world.hold('a');
    const agentRef = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]);
    const first = send(proxy(), { id: 'clash', agentRef });
    await expect.poll(() => world.tags).toEqual(['a']);

    expect((await send(proxy(), { id: 'clash', agentRef, prompt: 'Other.' })).error.code).toBe(
      'RUN_ID_CONFLICT',
    );
    release();
    expect((await first).status).toBe('completed');
  });

  test('two runs at once share one connection, and closing it fails what still waits', async () => {
    const client = proxy();
    const agentRef = await world.agent({}, hanging);
    const waiting = Promise.allSettled([send(client, { agentRef }), send(client, { agentRef })]);
    await expect.poll(() => world.requests(agentRef)).toHaveLength(2);
    const connection = client.unwrap();
    await client.close();

    expect((await waiting).map(({ reason }) => reason.code)).toEqual(['UNAVAILABLE', 'UNAVAILABLE']);
    expect(connection.isClosed()).toBe(true);
  });

  test('a result that was published while the client was away still arrives', async () => {
    const client = proxy();
    const release = world.hold('a');
    const agentRef = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]);
    const result = send(client, { id: 'missed', agentRef });
    await expect.poll(() => world.tags).toEqual(['a']);
    const connection = client.unwrap();
    const port = await freePort();
    connection.setServers([`127.0.0.1:${port}`]);
    await connection.reconnect();
    release();
    await world.end({ id: 'missed' });
    connection.setServers([world.nats.url]);

    expect((await result).status).toBe('completed');
  });

  test('what cannot be started fails with its cause', async () => {
    await expect(send(proxy(), {}, 'agent.walk')).rejects.toThrow('must be one of agent.run');
    await expect(send(proxy(), { id: 'a.b' })).rejects.toThrow('id must be');
    await expect(send(proxy(), { prompt: 'x'.repeat(2_000_000) })).rejects.toThrow('over HTTP');
    await expect(send(proxy({ url: `nats://127.0.0.1:${await freePort()}` }), {})).rejects.toThrow(
      'Cannot connect',
    );

    const bare = await startNats();
    onTestFinished(() => bare.stop());
    await expect(send(proxy({ url: bare.url }), {})).rejects.toThrow('No stream accepted agent.run');
  });
});
