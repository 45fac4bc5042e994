import { once } from 'node:events';
import { createServer } from 'node:http';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { call, DAY, from, listen, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { marker, markersIn } from '../stored-bytes.fixture.ts';
import { calling, delegate, DONE, hanging, onBothStores, pay, shop, useWorld } from '../world.fixture.ts';

const GATED = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };
const ERASED = { status: 'erased', runs: 1 };
const ASK = { name: 'pawl__ask', args: { question: 'Which?' } };
const GONE = 'RUN_NOT_FOUND';
const USERS = { root: ['admin'], billing: ['caller'], shipping: ['caller'], auditor: ['viewer', 'caller'] };

/** A webhook that is down. */
const webhook = createServer((_, response) => response.writeHead(503).end());
beforeAll(async () => {
  process.env.PAWL_SECRET_HOOK = 'a key of thirty-two bytes, or so';
  await once(webhook.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => void webhook.close());

const settings = () => ({
  searchKeys: ['customer'],
  eventsBetweenSnapshots: 30,
  webhooks: [{ url: `http://127.0.0.1:${webhook.address().port}/`, secretRef: 'HOOK' }],
  auth: {
    tokens: Object.entries(USERS).map(([user, roles]) => ({
      secretRef: user,
      user,
      roles,
      groups: ['approvers'],
    })),
  },
});

const said = ({ messages }) => messages.filter(({ role }) => role === 'user').map(({ text }) => text);

onBothStores(
  'erasure',
  (world) => {
    const listed = async () => (await world.pawl.runs.list({ limit: 1000 })).items.map(({ id }) => id);
    const statuses = (...ids) =>
      Promise.all(
        ids.map((id) =>
          // Unlike `get`, this gives an unknown id no time to appear.
          world.pawl.runs
            .retry(id)
            .catch(async ({ code }) => (code === GONE ? code : (await world.pawl.runs.get(id)).status)),
        ),
      );
    const webhookJobs = async () => {
      const queue = (await world.pawl.fleet()).queues.find(({ name }) => name.startsWith('inbox.webhook'));
      return queue ? queue.waiting + queue.inFlight : 0;
    };

    /** Redis's append-only file keeps every write until it is rewritten, so its dump is searched. */
    async function onDisk(markers) {
      if (world.store === 'embedded') return markersIn(world.config.dataDir, markers);
      const redis = new Redis(world.redis.url);
      await redis.config('SET', 'rdbcompression', 'no');
      await redis.save().finally(() => redis.disconnect());
      const found = [
        ...(await markersIn(world.nats.dir, markers)),
        ...(await markersIn(world.redis.dir, markers, (path) => path === 'dump.rdb')),
      ];
      return markers.filter((each) => found.includes(each));
    }

    async function nats() {
      const connection = await connect({ servers: world.nats.url });
      onTestFinished(() => connection.close());
      return { js: jetstream(connection), manager: await jetstreamManager(connection) };
    }

    async function chat(conversationId, fields = {}) {
      const agent = await world.agent(fields, ({ messages }) =>
        messages.at(-1).text === 'pay' ? calling(pay('a')) : DONE,
      );
      const begin = (id, prompt, rest?) =>
        world.begin(agent, { id, conversationId, input: { prompt }, ...rest });
      return {
        begin,
        say: async (...args) => world.end(await begin(...args)),
        heard: () => said(world.requests(agent).at(-1)),
      };
    }

    test("a waiting run leaves nothing in the stores' files: no child, fork, large value, task, timer or event", async () => {
      const markers = ['prompt', 'child', 'large', 'arguments', 'customer', 'comment'].map(marker);
      const [prompt, childPrompt, large, args, customer, comment] = markers;
      const kept = marker('kept');
      const child = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('large')), DONE]);
      const parent = await world.agent({ subAgents: [child], deadlineSeconds: 3600, ...GATED }, [
        calling(delegate(child, childPrompt)),
        calling(pay(args)),
      ]);
      world.handlers.set('large', () => large + 'x'.repeat(600_000));
      const bystander = await world.run(await world.agent({}, [DONE]), { input: { prompt: kept } });
      const run = await world.begin(parent, { input: { prompt }, context: { customer } });
      const [task] = await world.tasks(run);
      await world.pawl.tasks.reassign(task.id, { groups: ['approvers', 'legal'], comment });
      const forkOf = async ({ id }) =>
        world.pawl.runs.fork(id, { at: (await world.pawl.runs.events(id)).length });
      const fork = await forkOf(run);
      const forks = [fork, await forkOf(fork), await forkOf({ id: world.calls[0].runId })];
      await expect.poll(webhookJobs).toBeGreaterThanOrEqual(4);
      expect(await onDisk([...markers, kept])).toEqual([...markers, kept]);

      expect(await world.pawl.runs.delete(run.id, { waitSeconds: 60 })).toEqual(ERASED);
      expect(await onDisk([...markers, kept])).toEqual([kept]);
      const ids = [run.id, world.calls[0].runId, ...forks.map(({ id }) => id)];
      expect(await statuses(...ids)).toEqual(ids.map(() => GONE));
      expect([await listed(), (await world.pawl.tasks.list()).items]).toEqual([[bystander.id], []]);
      await expect.poll(webhookJobs).toBe(0);
      if (world.store === 'mesh') {
        const { manager } = await nats();
        await expect.poll(async () => (await manager.streams.info('PAWL_TIMERS')).state.messages).toBe(0);
      }
      await expect(world.pawl.runs.delete(run.id)).rejects.toMatchObject({ code: GONE });

      await world.withDataFolder(() => undefined);
      await world.start();
      expect([await statuses(bystander.id, run.id), await onDisk(markers)]).toEqual([
        ['completed', GONE],
        [],
      ]);
    });

    test('a call in flight is aborted, and the id can be used again at once', async () => {
      const agent = await world.agent({}, (seen) => (said(seen)[0] === 'first' ? hanging(seen) : DONE));
      await world.begin(agent, { id: 'again', input: { prompt: 'first' } });
      await expect.poll(() => world.requests(agent)).toHaveLength(1);
      expect(await world.pawl.runs.delete('again')).toEqual(ERASED);
      await expect.poll(() => world.requests(agent)[0].signal.aborted).toBe(true);

      const run = await world.run(agent, { id: 'again', input: { prompt: 'second' } });
      expect([run.status, said(world.requests(agent).at(-1))]).toEqual(['completed', ['second']]);
    });

    test('the children from before a snapshot go too', async () => {
      const run = await world.flow(
        row(
          listen('ticks://1'),
          { kind: 'subgraph', async: true, graph: row(call('child')), writes: 'child' },
          { kind: 'join', handles: from('child'), timeout_ms: DAY },
          call(from('heard', '/tag'), { edges: { ok: 'n0' } }),
        ),
      );
      for (const tag of ['a', 'b', 'c', 'd', 'e']) {
        await expect
          .poll(() => world.pawl.signal({ uri: 'ticks://1', value: { tag }, runId: run.id }))
          .toEqual([run.id]);
        await expect.poll(() => world.tags).toContain(tag);
      }
      const inTree = async () => (await listed()).filter((id) => id.startsWith(run.id));
      const snapshots = (await world.pawl.runs.journal(run.id)).entries.filter(({ snapshot }) => snapshot);
      expect([snapshots.length > 1, (await inTree()).length]).toEqual([true, 6]);
      await expect(world.pawl.runs.delete((await inTree())[0])).rejects.toMatchObject({
        code: 'INVALID_INPUT',
        message: expect.stringContaining(`Erase run ${run.id}.`),
      });

      await world.pawl.runs.delete(run.id, { waitSeconds: 60 });
      expect(await inTree()).toEqual([]);
    });

    test('a run of a conversation takes the later ones with it, and the conversation goes on from the one before', async () => {
      const secret = marker('secret');
      const { say, heard } = await chat('shortened');
      await say('s1', 'one');
      await say('s2', secret);
      await say('s3', 'three');
      expect([heard(), await onDisk([secret])]).toEqual([['one', secret, 'three'], [secret]]);

      expect(await world.pawl.runs.delete('s2')).toEqual(ERASED);
      expect([await statuses('s1', 's2', 's3'), await onDisk([secret])]).toEqual([
        ['completed', GONE, GONE],
        [],
      ]);
      await say('s3', 'four');
      await say('s2', 'five');
      expect(heard()).toEqual(['one', 'four', 'five']);
    });

    test('a run that still waits for its turn goes alone', async () => {
      const { begin, heard } = await chat('line', GATED);
      const [task] = await world.tasks(await begin('l1', 'pay'));
      await begin('l2', 'regretted');
      await begin('l3', 'three');
      await world.pawl.runs.delete('l2');
      await world.pawl.tasks.approve(task.id);
      await world.end({ id: 'l3' });
      expect([await statuses('l1', 'l2', 'l3'), heard()]).toEqual([
        ['completed', GONE, 'completed'],
        ['pay', 'three'],
      ]);
    });

    describe.each([
      ['joined', 'join', 'pay'],
      ['skipped', 'skip', 'pay'],
      ['taken as a reply', 'queue', 'ask'],
      ["taken as a sub-agent's reply", 'queue', 'delegate'],
    ])('a message that was %s', (_, whenBusy, errand) => {
      test.each(['taker', 'message'])(
        'goes with the run that took it when the %s is erased, and so do later runs and forks',
        async (named) => {
          const [conversationId, secret, answer] = ['chat', 'secret', 'answer'].map(marker);
          const [before, taker, message, later] = ['before', 'taker', 'message', 'later'].map(marker);
          const child = await world.agent({ askUser: true }, [calling(ASK), DONE]);
          const calls = { pay: pay('a'), ask: ASK, delegate: delegate(child) };
          const agent = await world.agent({ ...GATED, askUser: true, subAgents: [child] }, ({ messages }) => {
            const { text } = messages.at(-1);
            if (text === errand) return calling(calls[errand]);
            return text === 'hello' ? DONE : { text: answer };
          });
          const begin = (id, prompt, rest?) =>
            world.begin(agent, { id, conversationId, input: { prompt }, ...rest });
          await world.end(await begin(before, 'hello'));
          const [task] = await world.tasks(await begin(taker, errand));
          await begin(message, secret, { whenBusy });
          if (errand === 'pay') await world.pawl.tasks.approve(task.id);
          expect(await world.end({ id: message })).toMatchObject({
            answeredBy: taker,
            output: { text: answer },
          });
          await world.end(await begin(later, 'hello'));
          const fork = await world.end(
            await world.pawl.runs.fork(taker, { at: (await world.pawl.runs.events(taker)).length - 1 }),
          );
          expect(await onDisk([secret, answer])).toEqual([secret, answer]);

          expect(await world.pawl.runs.delete({ taker, message }[named], { waitSeconds: 60 })).toEqual(
            ERASED,
          );
          expect([
            await statuses(before, taker, message, later, fork.id),
            await onDisk([secret, answer]),
          ]).toEqual([['completed', GONE, GONE, GONE, GONE], []]);
          await world.end(await begin(message, 'hello'));
          expect(said(world.requests(agent).at(-1))).toEqual(['hello', 'hello']);
        },
      );
    });

    test.each(['run', 'conversation', 'context'])(
      'erasing by %s reaches the unlisted runs that a live one has taken',
      async (subject) => {
        const markers = ['chat', 'joined', 'skipped', 'customer'].map(marker);
        const [id, joined, skipped, customer] = markers;
        const ids = ['taker', 'join', 'skip'].map(marker);
        const { begin } = await chat(id, GATED);
        await world.tasks(await begin(ids[0], 'pay', { context: { customer } }));
        await begin(ids[1], joined, { whenBusy: 'join' });
        await begin(ids[2], skipped, { whenBusy: 'skip' });
        expect([(await listed()).filter((each) => ids.includes(each)), await onDisk(markers)]).toEqual([
          [ids[0]],
          markers,
        ]);

        const erase = {
          run: () => world.pawl.runs.delete(ids[2]),
          conversation: () => world.pawl.conversations.delete(id),
          context: () => world.pawl.erase({ context: { customer } }),
        };
        expect(await erase[subject]()).toEqual({ status: 'erased', runs: subject === 'run' ? 1 : 3 });
        expect([await statuses(...ids), await onDisk(markers)]).toEqual([[GONE, GONE, GONE], []]);
      },
    );

    test('a run that interrupted another goes without it, and leaves no prompt there', async () => {
      const secret = marker('secret');
      const { begin, say } = await chat('interrupted', GATED);
      await world.tasks(await begin('i1', 'pay'));
      await say('i2', secret, { whenBusy: 'interrupt' });
      expect(await onDisk([secret])).toEqual([secret]);

      await world.pawl.runs.delete('i2');
      expect([await statuses('i1', 'i2'), await onDisk([secret])]).toEqual([['cancelled', GONE], []]);
    });

    test('a conversation goes with its finished, live and waiting runs, and its id begins a new one', async () => {
      const markers = ['chat/é?', 'prompt', 'customer'].map(marker);
      const [id, prompt, customer] = markers;
      const { begin, say, heard } = await chat(id, GATED);
      await say('c1', prompt, { context: { customer } });
      await world.tasks(await begin('c2', 'pay'));
      await begin('c3', 'waiting');
      expect(await onDisk(markers)).toEqual(markers);

      expect(await world.pawl.conversations.delete(id)).toEqual({ status: 'erased', runs: 3 });
      expect([await statuses('c1', 'c2', 'c3'), await onDisk(markers)]).toEqual([[GONE, GONE, GONE], []]);
      await expect(world.pawl.conversations.delete(id)).rejects.toMatchObject({
        code: 'CONVERSATION_NOT_FOUND',
      });
      await say('c1', 'new', { context: { customer: 'another' } });
      expect(heard()).toEqual(['new']);
    });

    test("everything about one customer goes, and another's stays", async () => {
      const [customer, other, prompt] = ['customer', 'other', 'prompt'].map(marker);
      const agent = await world.agent({}, [DONE]);
      const { begin, say } = await chat('theirs', GATED);
      await world.run(agent, { id: 'e1', input: { prompt }, context: { tenant: 'acme', customer } });
      await say('e2', prompt, { context: { customer } });
      await world.tasks(await begin('e3', 'pay'));
      await world.run(agent, { id: 'e4', context: { tenant: 'acme', customer: other } });
      await world.run(agent, { id: 'e5', context: { tenant: 7 } });
      expect(await onDisk([customer, prompt])).toEqual([customer, prompt]);

      expect(await world.pawl.erase({ context: { tenant: 'umbrella', customer } })).toEqual({
        status: 'erased',
        runs: 0,
      });
      expect(await world.pawl.erase({ context: { customer } })).toEqual({ status: 'erased', runs: 3 });
      expect(await onDisk([customer, prompt, other])).toEqual([other]);
      expect(await world.pawl.erase({ context: { tenant: 7 } })).toEqual(ERASED);
      expect(await statuses('e1', 'e2', 'e3', 'e4', 'e5')).toEqual([GONE, GONE, GONE, 'completed', GONE]);
    });

    test.each([
      {},
      { context: {} },
      { context: { customer: null } },
      { context: 'c-7' },
      { context: { unlisted: 'x' } },
      { context: JSON.parse('{"__proto__":"x"}') },
    ])('the request %j is refused, and erases nothing', async (request) => {
      const before = await listed();
      await expect(world.pawl.erase(request)).rejects.toMatchObject({ code: 'INVALID_INPUT' });
      expect([await listed(), before.length > 0]).toEqual([before, true]);
    });

    test('only an admin or its starter may erase a run or a conversation, and only an admin a customer', async () => {
      const agentRef = await world.agent({}, [DONE]);
      for (const id of ['b1', 'b2', 'b3'])
        await world
          .as('billing')
          .run({ id, type: 'agent:run', input: { agentRef, prompt: 'Go.' }, conversationId: id });
      const refusals = (user) => {
        const pawl = world.as(user);
        const attempts = [
          pawl.runs.delete('b1'),
          pawl.conversations.delete('b1'),
          pawl.erase({ context: { tenant: 'acme' } }),
        ];
        return Promise.all(attempts.map((attempt) => attempt.catch(({ code }) => code)));
      };
      expect(await refusals('shipping')).toEqual([GONE, 'CONVERSATION_NOT_FOUND', 'FORBIDDEN']);
      expect(await refusals('auditor')).toEqual(['FORBIDDEN', 'FORBIDDEN', 'FORBIDDEN']);
      expect(await statuses('b1')).toEqual(['completed']);

      await world.as('billing').runs.delete('b1');
      await world.as('billing').conversations.delete('b2');
      await world.pawl.runs.delete('b3');
      expect(await statuses('b1', 'b2', 'b3')).toEqual([GONE, GONE, GONE]);
    });

    test('an erasure that was accepted while no timer service ran is finished after a restart', async () => {
      const prompt = marker('prompt');
      const run = await world.begin(await world.agent(GATED, [calling(pay('a'))]), { input: { prompt } });
      await world.tasks(run);
      await world.restart(SERVICES.filter((service) => service !== 'timer'));
      for (let asked = 0; asked < 2; asked++)
        expect(await world.pawl.runs.delete(run.id, { waitSeconds: 0 })).toEqual({
          status: 'pending',
          runs: 1,
        });
      expect(await onDisk([prompt])).toEqual([prompt]);

      await world.withDataFolder(() => undefined);
      await world.start();
      await expect.poll(() => onDisk([prompt]), { interval: 200 }).toEqual([]);
      expect(await statuses(run.id)).toEqual([GONE]);
    });

    if (world.store === 'mesh') {
      test("a caller's kept result and dead letters go, and those of others stay", async () => {
        const markers = ['answer', 'letter', 'unread'].map(marker);
        const [answer, letter, unread] = markers;
        const { js, manager } = await nats();
        const agentRef = await world.agent({}, [{ text: answer }]);
        const kept = (id) =>
          manager.streams.getMessage('PAWL_RESULTS', { last_by_subj: `agent.result.${id}` });
        const send = (subject, message) => js.publish(subject, JSON.stringify(message));
        await send('agent.run', { id: 'n0', agentRef: await world.agent({}, [DONE]), prompt: 'Go.' });
        await send('agent.run', { id: 'n1', agentRef, prompt: 'Go.', context: { customer: 'c-7' } });
        for (const id of ['n0', 'n1']) await expect.poll(() => kept(id)).not.toBeNull();
        await send('agent.cancel.stranger', { id: 'n1', note: letter });
        await send('agent.run', { id: 'not an id', prompt: unread, context: { customer: 'c-7' } });
        await send('agent.run', { id: 'not an id', prompt: 'Go.', context: { customer: 'c-8' } });
        const letters = async () => (await world.pawl.deadLetters.list()).items;
        await expect.poll(letters).toHaveLength(3);
        await expect.poll(async () => (await manager.streams.info('PAWL_INTAKE')).state.messages).toBe(0);
        expect(await onDisk(markers)).toEqual(markers);

        expect(await world.pawl.erase({ context: { customer: 'c-7' } })).toEqual(ERASED);
        expect([await kept('n1'), (await kept('n0')).json().id, await onDisk(markers)]).toEqual([
          null,
          'n0',
          [],
        ]);
        const [left, ...others] = await letters();
        expect([atob((await world.pawl.deadLetters.get(left.id)).body), others]).toEqual([
          expect.stringContaining('c-8'),
          [],
        ]);
      });
    }
  },
  settings,
);

describe('erasure (dbos)', () => {
  const world = useWorld('dbos');

  test('is refused as not offered, and the run stays', async () => {
    const { id } = await world.run(await world.agent({}, [DONE]));
    await expect(world.pawl.runs.delete(id)).rejects.toMatchObject({ code: 'NOT_OFFERED' });
    expect((await world.pawl.runs.get(id)).status).toBe('completed');
  });
});
