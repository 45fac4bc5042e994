import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { replayJournal } from '@pawl/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { CheckpointServer, DeskServer } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { World } from '../world.fixture.ts';
import { LARGE, RELEASES, shown } from './cast.fixture.ts';
import { serveExternalJob } from './external-worker.fixture.ts';
import { readJson, redirectedProvider, restoreStore } from './stores.fixture.ts';
import { AGENTS, answerTasks, GRAPHS, settingsFor, TICKET, wakeRuns } from './waits.fixture.ts';

/** The tags of the calls that had no result when the store was recorded. */
const OUTSTANDING = [
  ...['before', 'default-ahead', 'approved', 'half', 'claimed', 'escalated', 'escalating', 'superseded'],
  ...['after large', 'parent', 'planner', 'spawner', 'busy-1', 'busy-2', 'overloaded'],
  ...['incident', 'gated-retry', 'doubted', 'in-flight', 'gated-in-flight', 'mail-in-flight'],
  ...['signal', 'reply', 'resource', 'timeout', 'backoff', 'join', 'doubted', 'backlog', 'snapshot'].map(
    (wait) => `graph-${wait}`,
  ),
  ...['message', 'signal', 'timer', 'user', 'caller'].map((wait) => `process-${wait}`),
  ...['human', 'event', 'manual', 'timer', 'gate', 'agent'].map((wait) => `case-${wait}`),
  // Two forks and a called process make the same calls as other runs.
  ...['before', 'graph-snapshot', 'process-user'],
];

describe.each(readdirSync(RELEASES))('the waits of %s', (release) => {
  const file = (name: string): string => join(RELEASES, release, 'waits', name);

  test('its exported journals, of runs that ended and of runs that wait, replay without a difference', async () => {
    const stores = ['embedded', 'mesh', 'dbos', '../embedded', '../mesh'];
    const journals = [
      ...readJson(file('exports.json.gz')),
      ...stores.flatMap((store) => readJson(file(`${store}.json.gz`)).journals),
    ];
    const differences = [];
    for (const journal of journals)
      await replayJournal(journal).catch(({ message }: Error) => differences.push(message));
    expect(differences).toEqual([]);
    expect(journals.length).toBeGreaterThan(OUTSTANDING.length);
  });

  describe.each(['embedded', 'mesh', 'dbos'] as const)('%s', (store) => {
    const recorded = readJson(file(`${store}.json.gz`));
    const ids = Object.keys(recorded.shown);
    const [desk, state] = [new DeskServer(), new CheckpointServer()];
    const world = new World(store, () => settingsFor(desk, state));
    let opened;
    let answered;
    let calls;

    beforeAll(async () => {
      desk.resources.set(TICKET, { state: 'open' });
      state.lineages = new Map(recorded.checkpoints);
      await Promise.all([desk.start(), state.start()]);
      await world.open();
      for (const [name, [, script]] of Object.entries(AGENTS)) world.script(name, script);
      const config = await restoreStore(world, file(store));

      await world.start(['gateway'], { config });
      opened = {
        ids: (await world.pawl.runs.list({ limit: 200 })).items.map(({ id }) => id).sort(),
        shown: await shown(world, ids),
        journals: await Promise.all(ids.map((id) => world.pawl.runs.journal(id))),
      };

      await world.stop();
      await world.start(SERVICES, { config, provider: redirectedProvider(world) });
      if (world.nats) await serveExternalJob(world.nats.url, join(RELEASES, release));
      await wakeRuns(world, desk);
      answered = await answerTasks(world);
      calls = world.calls.map(({ args, idempotencyKey }) => ({ tag: args.tag, idempotencyKey }));
    }, 240_000);

    afterAll(async () => {
      await world.close();
      await Promise.all([desk.stop(), state.stop()]);
    });

    const tasksOf = (id: string) => answered.filter(({ rootId }) => rootId === id);

    test('every run, task and journal opens as it was', () => {
      expect(opened.ids).toEqual(ids);
      expect(opened.shown).toMatchObject(recorded.shown);
      expect(opened.journals).toMatchObject(recorded.journals.map(({ entries }) => ({ entries })));
    });

    test('every run completes, but the one whose deadline has passed', async () => {
      const runs = await Promise.all(ids.map((id) => world.pawl.runs.get(id)));
      expect(runs.filter(({ status }) => status !== 'completed')).toMatchObject([
        { id: 'deadline', error: { code: 'AGENT_TIMEOUT' } },
      ]);
      expect(world.provider.rejections).toEqual([]);
    });

    test('each call that had no result is made once, and no other', () => {
      const expected = store === 'mesh' ? [...OUTSTANDING, 'unread'] : OUTSTANDING;
      expect(calls.map(({ tag }) => tag).sort()).toEqual(expected.toSorted());
    });

    test.each(['incident', 'gated-retry', 'doubted', 'in-flight', 'gated-in-flight', 'mail-in-flight'])(
      'a call that is made again keeps its idempotency key: %s',
      (tag) => expect(calls).toContainEqual(recorded.calls.find((call) => call.tag === tag)),
    );

    test('nobody is asked again for an approval that was given, and no gate is skipped', () => {
      const approvals = (id: string): number => tasksOf(id).filter(({ kind }) => kind === 'approval').length;
      expect(['approved', 'gated-retry', 'gated-in-flight'].map(approvals)).toEqual([0, 0, 0]);
      expect(['default', 'default-ahead', 'half', 'busy-2'].map(approvals)).toEqual([1, 1, 1, 1]);
    });

    test('a call that must not repeat, and was in flight, is put to a person', () => {
      expect(tasksOf('mail-in-flight')).toMatchObject([{ kind: 'unknown-outcome' }]);
    });

    if (store === 'mesh') {
      test.each(['external-queued', 'external-settled'])(
        'a worker of that release is understood: %s',
        async (id) => {
          expect((await world.pawl.runs.get(id)).output).toMatchObject({ result: `did ${id}` });
        },
      );
    }

    test('a large result reaches the model whole', () => {
      expect(world.results('large')[0].startsWith(LARGE.slice(0, 100_000))).toBe(true);
    });

    test('a queued run and an idle conversation go on from their transcripts', async () => {
      const prompts = (agent: string): string[] =>
        world
          .requests(agent)
          .at(-1)
          .messages.flatMap(({ role, text }) => (role === 'user' && text ? [text] : []));
      const start = { conversationId: 'idle', context: { tenant: 'acme' }, input: { prompt: 'idle-3' } };
      expect((await world.run('idle', start)).status).toBe('completed');
      expect(prompts('idle')).toEqual(['idle-1', 'idle-2', 'idle-3']);
      expect(world.results('idle')).toEqual(['did idle-1', 'did idle-2', 'did idle-3']);
      expect(prompts('busy')).toEqual(['busy-1', 'busy-2']);
    });

    test('its conversations are read back', async () => {
      const { context, items } = await world.pawl.conversations.get('busy');
      expect(context).toEqual({ tenant: 'acme' });
      expect(items).toMatchObject(
        ['busy-1', 'busy-2'].flatMap((runId) => [
          { runId, role: 'user', text: runId },
          { runId, calls: [{ args: { tag: runId }, status: 'completed' }] },
          { runId, role: 'assistant', text: 'Done.' },
        ]),
      );
    });

    test('a checkpoint that it wrote is resumed', async () => {
      const [[key, [{ seq }]]] = recorded.checkpoints;
      const run = await world.flow(GRAPHS['graph-checkpoint'], { resume: `state:${key}@${seq}` });
      await world.pawl.tasks.reply((await world.tasks(run))[0].id, { value: 'Yes.' });
      expect((await world.end(run)).output).toMatchObject({ result: 'Yes.' });
      expect(world.tags).not.toContain('early');
    });
  });
});
