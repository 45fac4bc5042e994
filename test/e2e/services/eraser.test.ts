import { randomUUID } from 'node:crypto';
import { inboxService } from '@pawl/inbox-service';
import { openJetStream } from '@pawl/jetstream';
import { retryOutages, systemClock, Unavailable } from '@pawl/ports';
import { encodeReducerJob, encodeTaskEvent, jsonBytes, skimEntry } from '@pawl/protocol';
import { reducerService } from '@pawl/reducer-service';
import {
  Core,
  DefinitionsApi,
  erasureId,
  ErasureLog,
  ErasuresApi,
  RunsApi,
  ServiceRunner,
} from '@pawl/runtime';
import { startNats } from '@pawl/servers';
import { openSqlite } from '@pawl/sqlite';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { DAY, from, listen, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { wire } from '../../../libs/protocol/src/wire.ts';
import { startKey } from '../../../libs/runtime/src/runs/queued-starts.ts';
import { Reducer } from '../../../libs/services/reducer/src/reducer.ts';
import { Sweeper } from '../../../libs/services/timer/src/retention/sweeper.ts';
import { retire } from '../../../libs/services/timer/src/retention/retire.ts';
import { intercepted, NEVER } from '../../../libs/services/timer/src/retention/store.fixture.ts';
import { Eraser } from '../../../libs/services/timer/src/erasure/eraser.ts';

const SETTINGS = {
  defaults: { provider: 'openai', model: 'm', maxIterations: 5 },
  searchKeys: ['customer'],
  leaseSeconds: 30,
  slots: { reducer: 8, model: 1, tool: 1 },
};
const ADMIN = { name: 'root', authorize() {} };
const AT_ONCE = AbortSignal.abort();
const PENDING = { status: 'pending', runs: 1 };
const OVERLOADED = { ok: false, error: { code: 'OVERLOADED', message: 'Later.' }, retry: 'slow' };
const WRITES = ['commit', 'retire', 'erase', 'scrub'];
const WITH_CHILD = row(
  { kind: 'subgraph', async: true, graph: row(listen('door://1')), writes: 'child' },
  { kind: 'join', handles: from('child'), timeout_ms: DAY },
);

const startOf = (id, conversationId?, rest?) => ({
  id,
  type: 'agent:run',
  input: { agentRef: 'a', prompt: 'Go.' },
  conversationId,
  startedBy: 'root',
  ...rest,
});

/** Holds up the first call of a method for which `isMeant` holds, until `resume` is called. */
function stall(object, method, isMeant = () => true) {
  const original = object[method].bind(object);
  let [reach, resume, isSpent] = [undefined, undefined, false];
  const reached = new Promise((resolve) => (reach = resolve));
  const resumed = new Promise((resolve) => (resume = resolve));
  vi.spyOn(object, method).mockImplementation(async (...args) => {
    if (!isSpent && isMeant(...args)) {
      isSpent = true;
      reach();
      await resumed;
    }
    return original(...args);
  });
  return { reached, resume };
}

/** A reducer and an inbox, and no worker: an agent waits for its model for ever. The test is the timer service. */
async function openPawl(kind) {
  const log = { info() {}, warn() {}, error() {} };
  const embedded = openSqlite({ file: ':memory:', clock: systemClock });
  const nats = kind === 'JetStream' ? await startNats() : undefined;
  const mesh = nats && (await openJetStream({ url: nats.url, replicas: 1, leaseSeconds: 30, log }));
  const ports = { ...embedded, ...mesh, clock: systemClock, log };
  await ports.broker.opened;
  const core = new Core(ports, SETTINGS);
  let services;
  const startServices = () =>
    (services = new ServiceRunner(core, [reducerService(core), inboxService(core)])).start();
  await startServices();
  onTestFinished(async () => {
    await services.stop(1000);
    await Promise.all([mesh?.broker.close(), embedded.broker.close()]);
    await nats?.stop();
  });
  await new DefinitionsApi(core).publish({ file: 'a.md', source: '---\nname: a\n---\nHelp.' }, 'root');

  const runs = new RunsApi(core);
  const process = (own = {}) => new Core({ ...ports, ...own }, SETTINGS);
  const eraser = (broker = core.broker) => new Eraser(process({ broker }));
  return {
    core,
    runs,
    process,
    startServices,
    stopServices: () => services.stop(1000),
    eraser,
    erasures: new ErasuresApi(core),
    carryOut: (subject) =>
      retryOutages(systemClock, NEVER, () => eraser().carryOut(erasureId(subject), NEVER)),
    /** Queues a start as a gateway does, and gives the job's key. */
    async queue(start) {
      const replyTo = `receipt.${randomUUID()}`;
      const key = startKey(start, replyTo);
      await core.broker.dispatch([
        await core.jobs.input(key, { runId: start.id, replyTo, input: { type: 'start', start } }),
      ]);
      return key;
    },
    async erase(runId) {
      await this.erasures.eraseRun(runId, ADMIN, AT_ONCE);
      await this.carryOut({ runId });
    },
    hasTurn: (id) => expect.poll(async () => (await runs.get(id)).status).toBe('running'),
    say: (id, conversationId, context?, whenBusy?) =>
      runs.start(
        { id, type: 'agent:run', input: { agentRef: 'a', prompt: id }, conversationId, context, whenBusy },
        'root',
      ),
    async startTree(id, context?) {
      const input = { workflow: WITH_CHILD, board: { large: id + 'x'.repeat(70_000) } };
      await runs.start({ id, type: 'workflow:run', input, context }, 'root');
      await expect
        .poll(async () => (await runs.list({ limit: 5 })).items.map(({ parentId }) => parentId))
        .toContain(id);
    },
    fork: async (source, id) => runs.fork(source, { id, at: (await runs.history(source)).length }, 'root'),
    /** The logs of runs and conversations that have an entry, whether or not it can still be read. */
    async stored() {
      const { entries } = await core.broker.journal.follow(0, 5000);
      const logs = entries.filter(({ entry }) => !skimEntry(entry).retired).map(({ log }) => log);
      return [...new Set(logs)]
        .filter((log) => !log.startsWith('store.'))
        .map((log) => log.replace(/^conversation.*/, 'conversation').replace(/~.*/, '~child'))
        .sort();
    },
  };
}

describe.each(['SQLite', 'JetStream'])('on %s', (kind) => {
  test('an erasure that dies before any write, or between two deletes, is completed by the next', async () => {
    const pawl = await openPawl(kind);
    const context = { customer: 'c-7' };
    let deaths = 0;
    for (let died = true; died; deaths++) {
      await pawl.startTree(`tree${deaths}`, context);
      await pawl.say('said', 'chat', context);
      await pawl.core.broker.deadLetters.add({
        source: 'agent.cancel',
        reason: 'No.',
        body: jsonBytes({ id: 'said' }),
      });
      await pawl.erasures.eraseByContext(context, 'root', AT_ONCE);
      // The request does not name this one.
      await pawl.fork('said', 'fork');

      let steps = 0;
      const step = () => {
        if (steps++ >= deaths) throw new Error('Died.');
      };
      const signal = Object.assign(new AbortController().signal, { throwIfAborted: step });
      const broker = intercepted(pawl.core.broker, (name) => WRITES.includes(name) && step());
      died = await retryOutages(systemClock, NEVER, () =>
        pawl.eraser(broker).carryOut(erasureId({ context }), signal),
      ).then(
        () => false,
        (error) => (expect(error.message).toBe('Died.'), true),
      );

      await pawl.carryOut({ context });
      expect([
        await pawl.stored(),
        (await pawl.core.index.runs({ limit: 5 })).items,
        await pawl.core.broker.deadLetters.count(),
        (await new ErasureLog(pawl.core).current()).pending.size,
      ]).toEqual([[], [], 0, 0]);
    }
    expect(deaths).toBeGreaterThan(25);
  });

  test('an eraser that is held up at any write spares the new runs that take the ids', async () => {
    const pawl = await openPawl(kind);
    let pauses = 0;
    for (let paused = true; paused; pauses++) {
      const [conversationId, first, second] = ['chat', 'one', 'two'].map((name) => name + pauses);
      const begin = async () => {
        await pawl.say(first, conversationId);
        await pawl.say(second, conversationId);
        await pawl.fork(first, `fork${pauses}`);
      };
      await begin();
      await pawl.erasures.eraseRun(first, ADMIN, AT_ONCE);
      let steps = 0;
      let overtaking;
      const broker = intercepted(pawl.core.broker, async (name) => {
        if (WRITES.includes(name) && steps++ === pauses)
          overtaking = pawl.carryOut({ runId: first }).then(begin);
        await overtaking;
      });
      await retryOutages(systemClock, NEVER, () =>
        pawl.eraser(broker).carryOut(erasureId({ runId: first }), NEVER),
      );

      paused = overtaking !== undefined;
      const found = await Promise.all([first, second, `fork${pauses}`].map((id) => pawl.core.runs.load(id)));
      expect(found.map((run) => run !== undefined && !run.end)).toEqual([paused, paused, paused]);
      expect(await pawl.core.conversations.line(conversationId)).toEqual(paused ? [first, second] : []);
    }
    expect(pauses).toBeGreaterThan(10);
  });

  test('several erasers at once do the work of one, and leave no record of it', async () => {
    const pawl = await openPawl(kind);
    const stop = new AbortController();
    const running = [1, 2, 3].map(() => pawl.eraser().run(stop.signal));
    await pawl.startTree('tree');
    await pawl.say('kept', 'other');
    for (const id of ['one', 'two']) await pawl.say(id, 'chat');

    await Promise.all([
      pawl.erasures.eraseRun('tree', ADMIN, NEVER),
      pawl.erasures.eraseConversation('chat', ADMIN, NEVER),
    ]);
    expect(await pawl.stored()).toEqual(['conversation', 'run.kept']);
    await expect.poll(async () => (await new ErasureLog(pawl.core).current()).head.position).toBe(0);
    stop.abort();
    await Promise.all(running);
  });

  test('a fork of a fork goes too when the one between them has expired, and a fork of an earlier run with the id stays', async () => {
    const pawl = await openPawl(kind);
    const expire = async (id) => {
      await pawl.runs.cancel(id, 'root');
      const { head } = await pawl.core.broker.journal.read(`run.${id}`, { position: 0, sequence: 0 });
      await retryOutages(systemClock, NEVER, () => retire(pawl.core, `run.${id}`, head));
      await pawl.core.broker.journal.erase(`run.${id}`, NEVER);
    };
    await pawl.say('source');
    await pawl.fork('source', 'of-earlier');
    await expire('source');
    await pawl.say('source');
    await pawl.fork('of-earlier', 'of-earlier-too');
    await pawl.fork('source', 'between');
    await pawl.fork('between', 'last');
    await expire('between');

    await pawl.erasures.eraseRun('source', ADMIN, AT_ONCE);
    await pawl.carryOut({ runId: 'source' });
    expect(await pawl.stored()).toEqual(['run.of-earlier', 'run.of-earlier-too']);
  });

  test('dead letters of every form go if they are about the run, and only then', async () => {
    const pawl = await openPawl(kind);
    const { broker, values } = pawl.core;
    const letters = async (id) => {
      const event = { task: { runId: `${id}~child` } };
      return [
        [
          'reducer.inputs',
          await encodeReducerJob(values, { runId: `${id}~child`, input: { type: 'retry', by: 'x' } }),
        ],
        ['tool.shop', wire.CallJob.encode({ runId: id, effectId: 'e', attempt: 1 }).finish()],
        ['inbox.events', await encodeTaskEvent(values, event)],
        ['inbox.webhook-1', jsonBytes(event)],
        ['agent.run', jsonBytes({ id })],
        ['agent.run', jsonBytes({ pattern: 'agent.run', data: { id } })],
        ['agent.run.billing', wire.StartRequest.encode({ id, prompt: 'Go.' }).finish()],
        ['agent.cancel', wire.CancelRequest.encode({ id }).finish()],
      ];
    };
    const others = [
      ...(await letters('r10')),
      ['agent.run', Buffer.from('{')],
      ['tool.shop', Buffer.alloc(0)],
    ];
    await pawl.say('r1');
    for (const [source, body] of [...(await letters('r1')), ...others])
      await broker.deadLetters.add({ source, reason: 'No.', body });

    await pawl.erasures.eraseRun('r1', ADMIN, AT_ONCE);
    await pawl.carryOut({ runId: 'r1' });
    const { items } = await broker.deadLetters.list({ limit: 50 });
    const asText = ([source, body]) => [source, Buffer.from(body).toString('hex')];
    expect(items.map(({ source, body }) => asText([source, body]))).toEqual(others.map(asText));
  });

  test("starts that are still queued are erased too, and one with the id of another's run leaves that alone", async () => {
    const pawl = await openPawl(kind);
    await pawl.say('theirs');
    await pawl.stopServices();
    for (const [id, chat] of [['alone'], ['one', 'chat'], ['theirs', 'chat']])
      await pawl.queue(startOf(id, chat, { startedBy: 'billing' }));

    const gateway = pawl.process();
    const erasures = new ErasuresApi(gateway);
    const sent = vi.spyOn(gateway.reducer, 'ask');
    const answers = Promise.all([
      erasures.eraseRun('alone', ADMIN, AT_ONCE),
      erasures.eraseConversation('chat', ADMIN, AT_ONCE),
    ]);
    await pawl.startServices();
    expect(await answers).toEqual([PENDING, PENDING]);
    expect(sent).not.toHaveBeenCalled();
    for (const subject of [{ runId: 'alone' }, { conversationId: 'chat' }]) await pawl.carryOut(subject);
    expect([await pawl.stored(), (await pawl.runs.get('theirs')).endedAt]).toEqual([
      ['run.theirs'],
      undefined,
    ]);
  });

  test('a request that has seen a queued start does not bring its run back after another has erased it', async () => {
    const pawl = await openPawl(kind);
    await pawl.stopServices();
    await pawl.queue(startOf('r1'));
    const gateway = pawl.process();
    const { reached, resume } = stall(gateway.runs, 'load');
    const late = new ErasuresApi(gateway).eraseRun('r1', ADMIN, AT_ONCE);
    await reached;
    await pawl.startServices();
    await pawl.erase('r1');

    resume();
    await expect(late).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
    expect(await pawl.stored()).toEqual([]);
  });

  test.each([
    ['founds its conversation', 'conversations', 'found'],
    ['records its run', 'runs', 'apply'],
    ['joins the line', 'conversations', 'join'],
  ])(
    'a reducer that stands still before a start %s brings nothing back once that is erased',
    async (_, part, method) => {
      const pawl = await openPawl(kind);
      const start = startOf('r1', 'chat', { context: { customer: 'c-7' } });
      await pawl.stopServices();
      await pawl.queue(start);
      const core = pawl.process();
      const { reached, resume } = stall(core[part], method);
      const { starts } = new Reducer(core);
      const late = starts.start(start, starts.isQueued);
      await reached;
      await pawl.startServices();
      await pawl.erase('r1');
      await pawl.stopServices();
      // Another start with the id is no reason to want this one.
      await pawl.queue(startOf('r1'));

      resume();
      await late;
      expect(await pawl.stored()).toEqual([]);
    },
  );

  test('a start that is repeated while its conversation is being erased does not begin that again', async () => {
    const pawl = await openPawl(kind);
    await pawl.say('r1', 'chat');
    await pawl.erasures.eraseRun('r1', ADMIN, AT_ONCE);
    const eraser = pawl.eraser();
    const { reached, resume } = stall(eraser.trees, 'removeTree');
    const erasing = retryOutages(systemClock, NEVER, () =>
      eraser.carryOut(erasureId({ runId: 'r1' }), NEVER),
    );
    await reached;
    await pawl.say('r1', 'chat');

    resume();
    await erasing;
    expect(await pawl.stored()).toEqual([]);
  });

  test.each([
    [
      'before it offers the message',
      (core) => stall(core.runs, 'apply', (id) => id === 'taker'),
      ['conversation', 'run.taker'],
    ],
    ['as it appends the message', (core) => stall(core.runs.ledger, 'append', (id) => id === 'taker'), []],
  ])(
    'a reducer that stands still %s leaves no erased prompt in the run in progress',
    async (_, hold, left) => {
      const pawl = await openPawl(kind);
      await pawl.say('taker', 'chat');
      await pawl.hasTurn('taker');
      const core = pawl.process();
      const { reached, resume } = hold(core);
      const late = new Reducer(core).starts.start(startOf('message', 'chat', { whenBusy: 'join' }));
      await reached;
      // A run that has moved on since cannot be appended to as it was.
      if (left.length > 0) {
        await pawl.runs.cancel('message', 'root');
        await pawl.core.runs.apply('taker', {
          type: 'settle',
          effectId: 't1',
          attempt: 1,
          outcome: OVERLOADED,
        });
      }
      await pawl.erase('message');

      resume();
      await late;
      expect([await pawl.stored(), (await pawl.core.runs.load('taker'))?.merged]).toEqual([left, undefined]);
    },
  );

  test('a message that was refused, or that waits behind a run with no question, takes no other run with it', async () => {
    const pawl = await openPawl(kind);
    await pawl.say('taker', 'chat');
    await pawl.hasTurn('taker');
    await pawl.say('waiting', 'chat');
    await pawl.queue(startOf('refused', 'chat', { whenBusy: 'join', startedBy: 'stranger', confined: true }));
    await expect.poll(() => pawl.core.conversations.pastRuns('chat')).toEqual(['refused']);

    for (const id of ['refused', 'waiting']) await pawl.erase(id);
    expect([await pawl.stored(), (await pawl.runs.get('taker')).status]).toEqual([
      ['conversation', 'run.taker'],
      'running',
    ]);
  });

  test('erasing by context finds a conversation that has no listed run yet', async () => {
    const pawl = await openPawl(kind);
    const context = { customer: 'c-7' };
    const { reached, resume } = stall(
      pawl.core.runs,
      'apply',
      (_, { effectId }) => effectId === 'conversation',
    );
    for (const id of ['one', 'two'])
      await new Reducer(pawl.process()).starts.start(startOf(id, 'chat', { context, whenBusy: 'join' }));
    await reached;
    expect((await pawl.runs.list({ limit: 5 })).items).toEqual([]);

    expect(await pawl.erasures.eraseByContext(context, 'root', AT_ONCE)).toEqual({
      status: 'pending',
      runs: 2,
    });
    resume();
    await pawl.carryOut({ context });
    expect(await pawl.stored()).toEqual([]);
  });

  test('unlisted runs expire with their conversation, wherever a sweep dies', async () => {
    const pawl = await openPawl(kind);
    let deaths = 0;
    // Each round is a retention later, or the tombstones of the last would not be due.
    const clock = { ...systemClock, now: () => Date.now() + (deaths + 1) * (DAY + 1000) };
    const sweep = (broker) =>
      retryOutages(systemClock, NEVER, () => new Sweeper(pawl.process({ clock, broker }), 1).sweep(NEVER));
    for (let died = true; died; deaths++) {
      const [taker, join, skip] = ['taker', 'join', 'skip'].map((name) => name + deaths);
      await pawl.say(taker, taker);
      await pawl.say(join, taker, undefined, 'join');
      await pawl.say(skip, taker, undefined, 'skip');
      await pawl.runs.cancel(taker, 'root');
      await expect.poll(() => pawl.core.conversations.line(taker)).toEqual([]);
      await expect
        .poll(async () => (await pawl.core.broker.queues.backlogs(['reducer.inputs'])).get('reducer.inputs'))
        .toMatchObject({ waiting: 0, inFlight: 0 });
      expect([await pawl.stored(), (await pawl.runs.list({ limit: 5 })).items.length]).toEqual([
        ['conversation', `run.${join}`, `run.${skip}`, `run.${taker}`],
        1,
      ]);

      let steps = 0;
      const dying = intercepted(pawl.core.broker, (name) => {
        if (WRITES.includes(name) && steps++ >= deaths) throw new Error('Died.');
      });
      died = await sweep(dying).then(
        () => false,
        (error) => (expect(error.message).toBe('Died.'), true),
      );
      await sweep(pawl.core.broker);
      expect(await pawl.stored()).toEqual([]);
    }
    expect(deaths).toBeGreaterThan(8);
  });

  if (kind === 'JetStream') {
    test.each(['before the tombstone', 'after the erasure'])(
      'a result that is published again %s is not kept',
      async (when) => {
        const pawl = await openPawl(kind);
        const { broker, callers } = pawl.core;
        await pawl.say('r1');
        await pawl.runs.cancel('r1', 'root');
        const run = await pawl.core.runs.load('r1');
        const result = await callers.resultReply(run.start, pawl.core.runs.view(run));
        await expect.poll(() => callers.hasAnswered(run.start)).toBe(true);
        await pawl.erasures.eraseRun('r1', ADMIN, AT_ONCE);

        const late = intercepted(
          broker,
          (name) => name === 'retire' && when === 'before the tombstone' && broker.dispatch([result]),
        );
        await retryOutages(systemClock, NEVER, () =>
          pawl.eraser(late).carryOut(erasureId({ runId: 'r1' }), NEVER),
        );
        if (when === 'after the erasure') await broker.dispatch([result]);
        expect(await callers.hasAnswered(run.start)).toBe(false);
      },
    );
  }

  test('an erasure stays pending while the index is down, since its forks cannot be found', async () => {
    const pawl = await openPawl(kind);
    await pawl.say('r1');
    await pawl.fork('r1', 'fork');
    await pawl.erasures.eraseRun('r1', ADMIN, AT_ONCE);
    const down = vi.spyOn(pawl.core.index, 'cursor').mockRejectedValue(new Unavailable('Down.'));
    await expect
      .poll(() =>
        pawl
          .eraser()
          .carryOut(erasureId({ runId: 'r1' }), NEVER)
          .catch(String),
      )
      .toMatch('Down.');
    expect([await pawl.stored(), await pawl.erasures.eraseRun('r1', ADMIN, AT_ONCE)]).toEqual([
      ['run.fork'],
      { status: 'pending', runs: 0 },
    ]);

    down.mockRestore();
    await pawl.carryOut({ runId: 'r1' });
    expect(await pawl.stored()).toEqual([]);
  });
});
