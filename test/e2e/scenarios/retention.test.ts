import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { marker, markersIn } from '../stored-bytes.fixture.ts';
import { calling, delegate, DONE, notOnDbos, onBothStores, pay, shop } from '../world.fixture.ts';

const TWO_SECONDS = 2 / 86_400;
const LARGE = 'x'.repeat(3_000_000);
const PATIENTLY = { timeout: 30_000, interval: 100 };
const GATED = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };

const said = ({ messages }) => messages.filter(({ role }) => role === 'user').map(({ text }) => text);

onBothStores('retention', (world) => {
  beforeAll(async () => {
    world.config.streams.retentionDays = TWO_SECONDS;
    await world.restart();
  });

  const status = (id) =>
    world.pawl.runs.get(id).then(
      (run) => run.status,
      (error) => error.code,
    );
  const expired = (id) => expect.poll(() => status(id), PATIENTLY).toBe('RUN_NOT_FOUND');
  const listed = async (ref) => (await world.pawl.runs.list({ ref })).items.map(({ id }) => id);

  /** Resolves once all that has ended so far is older than the retention, and has been looked at. */
  const outlastRetention = async () => expired((await world.run(await world.agent({}, [DONE]))).id);

  async function manager() {
    const nats = await connect({ servers: world.nats.url });
    onTestFinished(() => nats.close());
    return jetstreamManager(nats);
  }

  /** A restart folds SQLite's write-ahead log into its file. */
  async function storedBytes() {
    if (world.store === 'mesh') return (await (await manager()).getAccountInfo()).storage;
    await world.stop();
    const { size } = await stat(join(world.config.dataDir, 'pawl.db'));
    await world.start();
    return size;
  }

  test('a finished run goes with its child, its listing and its bytes', async () => {
    const child = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('large')), DONE]);
    const parent = await world.agent({ subAgents: [child], ...GATED }, [
      calling(delegate(child)),
      calling(pay('a')),
      DONE,
    ]);
    world.handlers.set('large', () => LARGE);
    const run = await world.begin(parent);
    const [task] = await world.tasks(run);
    const childId = world.calls[0].runId;
    await outlastRetention();

    expect([await status(run.id), await status(childId)]).toEqual(['waiting', 'completed']);
    expect(await storedBytes()).toBeGreaterThan(LARGE.length);
    expect(await world.events({ id: childId }, 'tool.completed')).toMatchObject([{ result: LARGE }]);

    await world.pawl.tasks.approve(task.id);
    await expired(run.id);
    expect([await status(childId), await listed(parent), await listed(child)]).toEqual([
      'RUN_NOT_FOUND',
      [],
      [],
    ]);
    await outlastRetention();
    expect(await storedBytes()).toBeLessThan(LARGE.length / 10);
  });

  test('an expired id starts afresh at once, with the same large value', async () => {
    const agent = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('large')), DONE]);
    world.handlers.set('large', () => LARGE);
    for (const prompt of ['first', 'second']) {
      const run = await world.run(agent, { id: 'again', input: { prompt } });
      expect([run.status, said(world.requests(agent).at(-1))]).toEqual(['completed', [prompt]]);
      expect(await world.events(run, 'tool.completed')).toMatchObject([{ result: LARGE }]);
      await expired('again');
    }
    expect(world.tags).toEqual(['large', 'large']);
  });

  test('a conversation keeps its runs while it is in use, and one that has expired begins anew', async () => {
    const agent = await world.agent(GATED, ({ messages }) =>
      messages.at(-1).text === 'pay' ? calling(pay('a')) : DONE,
    );
    const say = (id, prompt) => world.begin(agent, { id, conversationId: 'chat', input: { prompt } });
    await say('one', 'old');
    const [task] = await world.tasks(await say('two', 'pay'));
    await outlastRetention();
    await world.pawl.tasks.approve(task.id);
    await world.end({ id: 'two' });
    expect(said(world.requests(agent).at(-1))).toEqual(['old', 'pay']);

    for (const id of ['one', 'two']) await expired(id);
    await say('one', 'new');
    await world.end(await say('two', 'more'));
    expect(said(world.requests(agent).at(-1))).toEqual(['new', 'more']);
  });

  test('a fork keeps its large values after the run that it came from has expired', async () => {
    const agent = await world.agent({ ...GATED, allowedToolNamespaces: ['shop', 'pay'] }, [
      calling(shop('large')),
      calling(pay('a')),
      DONE,
    ]);
    world.handlers.set('large', () => LARGE);
    const run = await world.begin(agent);
    await world.tasks(run);
    const fork = await world.pawl.runs.fork(run.id, { at: (await world.pawl.runs.events(run.id)).length });
    await world.pawl.runs.cancel(run.id);
    await expired(run.id);
    await outlastRetention();
    await world.restart();

    expect(await world.events(fork, 'tool.completed')).toMatchObject([{ result: LARGE }]);
    await world.pawl.tasks.approve((await world.tasks(fork))[0].id);
    expect([(await world.end(fork)).status, world.tags]).toEqual(['completed', ['large', 'a']]);
  });

  test('a run whose id is also the name of the definition store takes no definition with it', async () => {
    const agent = await world.agent({}, [DONE], 'Be brief. '.repeat(10_000));
    await expired((await world.run(agent, { id: 'definitions' })).id);
    await outlastRetention();
    await world.restart();
    expect((await world.run(agent)).status).toBe('completed');
  });

  if (world.store === 'embedded') {
    test('an expired run is gone from the file and its log, while Pawl runs and after it has stopped', async () => {
      const markers = ['prompt', 'conversation', 'result'].map(marker);
      const [prompt, conversationId, result] = markers;
      const onDisk = () => markersIn(world.config.dataDir, markers);
      const fields = { ...GATED, allowedToolNamespaces: ['shop', 'pay'] };
      const agent = await world.agent(fields, [calling(shop('large')), calling(pay('a')), DONE]);
      world.handlers.set('large', () => result + 'x'.repeat(100_000));
      const run = await world.begin(agent, { input: { prompt }, conversationId });
      const [task] = await world.tasks(run);
      await world.restart();
      expect(await onDisk()).toEqual(markers);

      await world.pawl.tasks.approve(task.id);
      await expect.poll(onDisk, PATIENTLY).toEqual([]);
      await world.stop();
      expect(await onDisk()).toEqual([]);
      await world.start();
    });
  }

  if (world.store === 'mesh') {
    test('a kept result goes with its run, and a kept refusal after the retention', async () => {
      const nats = await manager();
      const kept = (id) => nats.streams.getMessage('PAWL_RESULTS', { last_by_subj: `agent.result.${id}` });
      const agentRef = await world.agent({}, [DONE]);
      await nats.jetstream().publish('agent.run', JSON.stringify({ id: 'done', agentRef, prompt: 'Go.' }));
      await nats.jetstream().publish('agent.run', JSON.stringify({ id: 'refused' }));
      await expect.poll(async () => (await kept('done'))?.json().status).toBe('completed');
      await expect.poll(async () => (await kept('refused'))?.json().status).toBe('failed');

      await expired('done');
      expect(await kept('done')).toBeNull();
      await expect.poll(() => kept('refused'), PATIENTLY).toBeNull();
    });
  }
});

notOnDbos('retention', 'It keeps every run.');
