import { expect, test } from 'vitest';
import { flow, model, service, tag } from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import { caseFile, todo } from '../../../libs/machines/cmmn/reader/src/cases.fixture.ts';
import { call, from, listen, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { onEveryHost } from '../world.fixture.ts';

const LOOP = row(listen('ticks://1'), call(from('heard', '/tag'), { edges: { ok: 'n0' } }));
const ORDER = model(
  'order',
  service('pack', 'shop:do', { tag: 'pack' }),
  tag('receiveTask', { id: 'paid', messageRef: 'message.paid' }),
  flow('pack paid'),
);
const range = (count) => Array.from({ length: count }, (_, n) => n);

onEveryHost(
  'signals, messages and commands',
  (world) => {
    /** A loop that is busy with its first signal until `release` is called. */
    async function busyLoop() {
      const release = world.hold('first');
      const run = await world.flow(LOOP);
      const send = (value, id?) => world.pawl.signal({ uri: 'ticks://1', runId: run.id, value, id });
      await send({ tag: 'first' });
      return { run, send, release };
    }

    async function packing() {
      const release = world.hold('pack');
      await world.pawl.publish({ file: 'order.bpmn', source: ORDER });
      const input = { processRef: 'order', variables: { key: 7 } };
      const run = await world.pawl.runs.start({ type: 'process:start', input });
      const send = (more) => world.pawl.message({ name: 'paid', correlationKey: 7, runId: run.id, ...more });
      return { run, send, release };
    }

    test('a signal that is sent again is taken once, however many came between', async () => {
      const { run, send } = await busyLoop();
      for (const n of range(101)) await send({ tag: 'x' }, `s${n}`);

      expect([await send({ tag: 'x' }, 's0'), await send({ tag: 'x' }, 's100')]).toEqual([
        [run.id],
        [run.id],
      ]);

      expect(await world.events(run, 'signal.received')).toHaveLength(102);
      await world.pawl.runs.cancel(run.id);
    });

    test('a command that is sent again gets its first answer, however many came between', async () => {
      await world.pawl.publish({ file: 'a.cmmn', source: caseFile([todo('review')], { id: 'claim' }) });
      const run = await world.pawl.runs.start({ type: 'case:start', input: { caseRef: 'claim' } });
      const set = (n) => world.pawl.cases.command(run.id, { id: `c${n}`, action: 'set', variables: { n } });
      const wrong = () => world.pawl.cases.command(run.id, { id: 'wrong', action: 'start', item: 'none' });
      await expect(wrong()).rejects.toMatchObject({ code: 'ITEM_NOT_FOUND' });
      for (const n of range(101)) await set(n);

      await set(0);
      await expect(wrong()).rejects.toMatchObject({ code: 'ITEM_NOT_FOUND' });

      expect(await world.events(run, 'command.accepted')).toHaveLength(101);
      expect(await world.events(run, 'command.refused')).toHaveLength(1);
      await world.pawl.runs.cancel(run.id);
    });

    test('a busy loop refuses the signal that it has no room for, and takes each that it confirmed', async () => {
      const { run, send, release } = await busyLoop();
      const load = 'x'.repeat(1_000_000);
      for (const n of range(16)) await send({ tag: `t${n}`, load });

      await expect(send({ tag: 'late', load }, 'late')).rejects.toMatchObject({
        status: 429,
        code: 'MAILBOX_FULL',
      });
      release();
      await expect.poll(() => world.tags).toContain('t0');
      await send({ tag: 'late', load }, 'late');

      await expect.poll(() => world.tags).toEqual(['first', ...range(16).map((n) => `t${n}`), 'late']);
      await world.pawl.runs.cancel(run.id);
    });

    test('a message for a run that has yet to reach its receive task is kept until it does', async () => {
      const { run, send, release } = await packing();
      const paid = { id: 'm1', variables: { sum: 5 } };

      expect([await send(paid), await send(paid)]).toEqual([[run.id], [run.id]]);
      release();

      const ended = await world.end(run);
      expect([ended.status, ended.output.sum, ended.warnings ?? []]).toEqual(['completed', 5, []]);
      expect(await send(paid)).toEqual([run.id]);
      await expect(send({ id: 'm2' })).rejects.toMatchObject({ code: 'RUN_ENDED' });
    });

    test('a run that ends says which kept message it never took', async () => {
      const { run, send, release } = await packing();
      await send({ id: 'wrong-key', correlationKey: 8 });
      await send({ id: 'right-key' });
      release();

      expect((await world.end(run)).warnings).toEqual([expect.stringMatching(/message:paid\/8.*wrong-key/)]);
    });

    test('what a named run can neither hear nor keep is refused', async () => {
      const { run, send } = await packing();

      await expect(send({ name: 'unknown' })).rejects.toMatchObject({ status: 409, code: 'NOT_LISTENING' });
      await expect(world.pawl.signal({ uri: 'a://1', runId: run.id })).rejects.toMatchObject({
        code: 'NOT_LISTENING',
      });
      await expect(send({ runId: 'nobody' })).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
      await world.pawl.runs.cancel(run.id);
    });
  },
  () => ({ eventsBetweenSnapshots: 60 }),
);
