import { setImmediate } from 'node:timers/promises';
import { EMPTY_LOG } from '@pawl/ports';
import { Core, RunsApi, scheduleState, SchedulesApi } from '@pawl/runtime';
import { openSqlite } from '@pawl/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { Reducer } from '../../../libs/services/reducer/src/reducer.ts';
import { retire } from '../../../libs/services/timer/src/retention/retire.ts';
import { Scheduler } from '../../../libs/services/timer/src/schedules/scheduler.ts';

const HOUR = 3_600_000;
const MIDNIGHT = Date.parse('2027-01-01T00:00Z');
const SETTINGS = {
  defaults: { provider: 'openai', model: 'm', maxIterations: 5 },
  leaseSeconds: 30,
  slots: { reducer: 4, model: 4, tool: 4 },
};
const hourly = (more = {}) => ({
  cron: '0 * * * *',
  timeZone: 'UTC',
  type: 'agent:run',
  input: { agentRef: 'a', prompt: 'Go.' },
  overlap: 'allow',
  catchUp: 'latest',
  ...more,
});

/** A store without workers, so a run goes on until it is cancelled. Time is in hours, and moves only when told. */
async function open() {
  let time = MIDNIGHT;
  const alarms = new Set();
  const clock = {
    now: () => time,
    after(ms, ring) {
      const alarm = { at: time + ms, ring };
      alarms.add(alarm);
      return () => alarms.delete(alarm);
    },
  };
  const { broker, index } = openSqlite({ file: ':memory:', clock: { ...clock, after: () => () => {} } });
  const warnings = [];
  const log = {
    info() {},
    warn: (_, message) => warnings.push(message),
    error: (_, message) => warnings.push(message),
  };
  const process = (settings = {}) => {
    const core = new Core({ broker, index, clock, log }, { ...SETTINGS, ...settings });
    core.reducer.connect(new Reducer(core));
    return core;
  };
  const core = process();
  await core.definitions.publish({ kind: 'agent', ref: 'a', source: '---\nname: a\n---\n', notices: [] });

  const stops = new Set();
  let loops = 0;
  /** Each running schedule has one alarm while it sleeps. */
  const rest = async () => {
    while (alarms.size < loops) await setImmediate();
  };
  onTestFinished(async () => {
    for (const stop of stops) await stop();
    await broker.close();
  });
  const runs = async () => (await new RunsApi(core).list({ limit: 1000 })).items;

  return {
    core,
    warnings,
    runs,
    /** The hours of the ticks that have a run. */
    ticks: async () =>
      (await runs())
        .flatMap(({ id }) => /-202701(\d\d)T(\d\d)(\d\d)/.exec(id)?.slice(1).join() ?? [])
        .map((parts) => parts.split(',').map(Number))
        .map(([day, hour, minute]) => (day - 1) * 24 + hour + minute / 60)
        .sort((a, b) => a - b),
    async at(hours) {
      time = MIDNIGHT + hours * HOUR;
      for (const alarm of [...alarms]) if (alarm.at <= time && alarms.delete(alarm)) alarm.ring();
      await rest();
    },
    async endRuns() {
      for (const { id } of await runs()) await new RunsApi(core).cancel(id, 'test');
    },
    async start(schedule, settings = {}, tamper = undefined) {
      const own = process({ schedules: schedule && { job: schedule }, ...settings });
      tamper?.(own);
      const scheduler = new Scheduler(own);
      await scheduler.register();
      const stopping = new AbortController();
      const running = scheduler.run(stopping.signal);
      loops += schedule ? 1 : 0;
      const stop = async () => {
        stops.delete(stop);
        loops -= schedule ? 1 : 0;
        stopping.abort();
        await running;
      };
      stops.add(stop);
      await rest();
      return { stop, api: new SchedulesApi(own) };
    },
  };
}

test('three replicas start one run a tick, with the settings of the schedule', async () => {
  const { at, core, runs, start, ticks } = await open();
  for (let n = 0; n < 3; n++) await start(hourly({ context: { tenant: 'acme' }, priority: 'low' }));
  for (const hour of [0.99, 1, 1.5, 2, 3]) await at(hour);

  expect(await ticks()).toEqual([1, 2, 3]);
  expect((await core.runs.load((await runs())[0].id)).start).toMatchObject({
    startedBy: 'schedule:job',
    context: { tenant: 'acme' },
    priority: 'low',
  });
});

test.each([
  ['latest', [1, 4, 5]],
  ['none', [1, 5]],
  ['all', [1, 2, 3, 4, 5]],
])('after a stop, catchUp: %s starts the ticks %j', async (catchUp, expected) => {
  const { at, start, ticks } = await open();
  const { stop } = await start(hourly({ catchUp }));
  await at(1);
  await stop();
  await at(4.001);
  await start(hourly({ catchUp }));
  await at(5);
  expect(await ticks()).toEqual(expected);
});

test('catchUp: none starts nothing when the machine wakes from sleep', async () => {
  const { at, start, ticks } = await open();
  await start(hourly({ catchUp: 'none' }));
  for (const hour of [3.5, 4.01]) await at(hour);
  expect(await ticks()).toEqual([4]);
});

test('catchUp: all starts the last hundred ticks, and the state stays one entry', async () => {
  const { at, core, start, ticks } = await open();
  await start(hourly({ catchUp: 'all' }));
  await at(500);
  expect(await ticks()).toEqual(Array.from({ length: 100 }, (_, n) => 401 + n));
  const { log } = scheduleState(core, 'job');
  expect((await core.broker.journal.read(log, EMPTY_LOG)).entries).toHaveLength(1);
});

test('a schedule that is new, has another timing or is back has missed nothing', async () => {
  const { at, start, ticks } = await open();
  const halfPast = hourly({ catchUp: 'all', cron: '30 * * * *' });
  for (const [hour, schedule] of [
    [5.1, hourly({ catchUp: 'all' })],
    [8.1, halfPast],
    [8.2, undefined],
    [12.1, halfPast],
  ]) {
    await at(hour);
    await (await start(schedule)).stop();
  }
  expect(await ticks()).toEqual([]);

  await at(13.6);
  await start({ ...halfPast, input: { agentRef: 'a', prompt: 'Another input is no other timing.' } });
  expect(await ticks()).toEqual([12.5, 13.5]);
});

test('in a rollout a tick of both versions has one run, and the version that stays goes on, whichever started last', async () => {
  const { at, core, start, ticks, warnings } = await open();
  await start(hourly({ cron: '0,30 * * * *', input: { agentRef: 'a', prompt: 'New.' } }));
  const old = await start(hourly());
  await start(undefined);
  const timings = async () => (await core.broker.journal.read('schedule.timings', EMPTY_LOG)).head;
  const before = await timings();
  for (const hour of [0.5, 1]) await at(hour);
  await old.stop();
  for (const hour of [1.5, 2]) await at(hour);

  expect(await ticks()).toEqual([0.5, 1, 1.5, 2]);
  expect([await timings(), warnings]).toEqual([before, []]);
});

test('a tick is skipped while the run of a tick or of a trigger is going', async () => {
  const { at, endRuns, start, ticks } = await open();
  const { api } = await start(hourly({ overlap: 'skip' }));
  for (const hour of [1, 2, 2.5]) await at(hour);
  await endRuns();
  await at(3);
  await endRuns();
  await at(3.5);
  const { run } = await api.trigger('job', { by: 'ana' });
  await at(4);

  expect(await ticks()).toEqual([1, 3]);
  expect((await api.list()).items).toMatchObject([
    {
      lastRun: { id: run.id, status: 'running', triggeredBy: 'ana' },
      lastSkippedAt: '2027-01-01T04:00:00.000Z',
      nextAt: '2027-01-01T05:00:00.000Z',
    },
  ]);
});

test('missed ticks run one after another, and a tick that falls meanwhile is skipped', async () => {
  const { at, endRuns, start, ticks } = await open();
  await start(hourly({ overlap: 'skip', catchUp: 'all' }));
  await at(3.5);
  expect(await ticks()).toEqual([1]);
  for (const hour of [4.2, 4.4, 4.6]) {
    await at(hour);
    await endRuns();
    await at(hour + 0.1);
  }
  await at(5);
  expect(await ticks()).toEqual([1, 2, 3, 5]);
});

test('a pause outlasts a restart, and its ticks are not caught up', async () => {
  const { at, start, ticks } = await open();
  const first = await start(hourly({ catchUp: 'all' }));
  await first.api.pause('job', 'ana');
  await first.stop();
  const { api } = await start(hourly({ catchUp: 'all' }));
  await at(2.5);
  expect(await api.pause('job', 'bo')).toMatchObject({ paused: true, pausedBy: 'ana', nextAt: undefined });
  await api.resume('job');
  await at(3);
  expect(await ticks()).toEqual([3]);
});

test('a tick waits for room in the backlog, visibly, and a trigger is refused', async () => {
  const { at, endRuns, start, ticks, warnings } = await open();
  const { api } = await start(hourly(), { maxBacklog: 1 });
  for (const hour of [1, 2, 2.1]) await at(hour);
  expect(await ticks()).toEqual([1]);
  expect((await api.list()).items).toMatchObject([{ waitingSince: '2027-01-01T02:00:00.000Z' }]);
  await expect(api.trigger('job', { by: 'ana' })).rejects.toMatchObject({ code: 'BACKLOG_FULL' });
  expect(warnings).toEqual([expect.stringContaining('was refused')]);

  await endRuns();
  await at(2.2);
  expect(await ticks()).toEqual([1, 2]);
});

/** Makes a scheduler's start fail, before or after the reducer has had it. */
const cutShort =
  (isSent, sent = []) =>
  (core) => {
    const ask = core.reducer.ask.bind(core.reducer);
    core.reducer.ask = async (id, input) => {
      sent.push(input.start);
      if (isSent) await ask(id, input);
      throw new Error('The process died.');
    };
  };

test('a tick that was claimed by a process which then died is started by the next', async () => {
  const { at, start, ticks } = await open();
  const { stop } = await start(hourly({ catchUp: 'none' }), {}, cutShort(false));
  await at(1);
  await stop();
  await at(1.5);
  expect(await ticks()).toEqual([]);
  await start(hourly({ catchUp: 'none' }));
  expect(await ticks()).toEqual([1]);
});

test('a run that expired before its scheduler heard of it is not started again, even by a late copy of its start', async () => {
  const { at, core, endRuns, start, ticks } = await open();
  const sent = [];
  const { stop } = await start(hourly(), {}, cutShort(true, sent));
  await at(1);
  await stop();
  await endRuns();
  expect(await ticks()).toEqual([1]);
  const log = `run.${sent[0].id}`;
  await retire(core, log, (await core.broker.journal.read(log, EMPTY_LOG)).head);

  await start(hourly());
  await new Reducer(core).starts.start(sent[0]);
  expect(await ticks()).toEqual([]);
});
