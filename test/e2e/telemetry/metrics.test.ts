import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { calling, DONE, onBothStores, pay, shop, toolError } from '../world.fixture.ts';

onBothStores('Metrics', (world) => {
  /** Each series of these services' hosts, added up. */
  async function scrape(urls = world.urls()) {
    const totals = {};
    for (const text of await Promise.all(urls.map(async (url) => (await fetch(`${url}/metrics`)).text()))) {
      for (const [, series, value] of text.matchAll(/^(pawl_.*) (\S+)$/gm))
        totals[series] = (totals[series] ?? 0) + Number(value);
    }
    return totals;
  }

  test('runs, calls, tokens, retries and timers are counted once', async () => {
    const usage = { inputTokens: 100, outputTokens: 7 };
    const turns = [
      { status: 503 },
      { ...calling(shop('a'), pay('declined')), usage },
      { ...DONE, usage },
      { status: 400 },
    ];
    world.handlers.set('declined', toolError('DECLINED'));
    const agent = await world.agent(
      { name: 'clerk', allowedToolNamespaces: ['shop', 'pay'], parallelToolCalls: true },
      () => turns.shift(),
    );
    await world.run(agent, { id: 'counted' });
    await world.run(agent, { id: 'counted' });
    const { error } = await world.run(agent);

    await expect.poll(scrape).toMatchObject({
      'pawl_runs_started_total{type="agent:run"}': 2,
      'pawl_runs_started_total{type="workflow:run"}': 0,
      'pawl_runs_ended_total{type="agent:run",status="completed",code="ok"}': 1,
      [`pawl_runs_ended_total{type="agent:run",status="failed",code="${error.code}"}`]: 1,
      'pawl_run_duration_seconds_bucket{le="+Inf",type="agent:run"}': 2,
      'pawl_calls_total{queue="model.anthropic",code="ok"}': 2,
      'pawl_calls_total{queue="model.anthropic",code="LLM_ERROR"}': 2,
      'pawl_calls_total{queue="tool.shop",code="ok"}': 1,
      'pawl_calls_total{queue="tool.pay",code="DECLINED"}': 1,
      'pawl_call_duration_seconds_count{queue="model.anthropic"}': 4,
      'pawl_retries_total{queue="model.anthropic",code="LLM_ERROR"}': 1,
      'pawl_tokens_total{provider="anthropic",model="clerk",direction="input"}': 200,
      'pawl_tokens_total{provider="anthropic",model="clerk",direction="output"}': 14,
      pawl_timer_lateness_seconds_count: 1,
      'pawl_queue_demand{queue="model.gemini"}': 0,
      'pawl_queue_demand{queue="tool.mail"}': 0,
      pawl_dead_letters: 0,
    });
  });

  test('gauges show the work in hand and the open tasks', async () => {
    const release = world.hold('held');
    const gated = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };
    await world.tasks(await world.begin(await world.agent(gated, [calling(pay('gated')), DONE])));
    const run = await world.begin(
      await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('held')), DONE]),
    );
    await expect.poll(scrape).toMatchObject({
      pawl_open_tasks: 1,
      pawl_incidents: 0,
      'pawl_queue_jobs{queue="tool.shop",state="in_flight"}': 1,
      'pawl_queue_jobs{queue="tool.shop",state="waiting"}': 0,
      'pawl_queue_demand{queue="tool.shop"}': 1,
      'pawl_queue_workers{queue="tool.shop"}': 1,
      'pawl_queue_oldest_age_seconds{queue="tool.shop"}': expect.toSatisfy((age) => age > 0),
      'pawl_slots{service="tool"}': expect.toSatisfy((slots) => slots > 1),
      'pawl_slots_busy{service="tool"}': 1,
      'pawl_slots_busy{service="model"}': 0,
    });

    release();
    await world.end(run);
    await expect.poll(scrape).toMatchObject({ 'pawl_queue_demand{queue="tool.shop"}': 0 });
  });

  test('the manual has every metric, with its type and the labels of its series', async () => {
    const manual = await readFile(new URL('../../../docs/telemetry.md', import.meta.url), 'utf8');
    const rows = [...manual.matchAll(/^\| `(pawl_\w+)` +\| (\w+) +\|([^|]*)/gm)];
    const text = await (
      await fetch(`${world.urls(world.store === 'mesh' ? ['inbox'] : undefined)[0]}/metrics`)
    ).text();
    expect(rows.map(([, name, type]) => `# TYPE ${name} ${type}`).sort()).toEqual(
      text.match(/^# TYPE pawl_.*/gm).sort(),
    );

    const listed = new Map(rows.map(([, name, , labels]) => [name, labels.match(/\w+/g)]));
    for (const series of Object.keys(await scrape())) {
      const name = /^\w+/.exec(series)[0].replace(/_(bucket|sum|count)$/, '');
      expect(series.match(/\b(?!le=)\w+(?==")/g), series).toEqual(listed.get(name));
    }
  });

  if (world.store === 'embedded') return;

  test('a scrape answers without Redis and without NATS, and leaves out what it cannot read', async () => {
    const inbox = () => scrape(world.urls(['inbox']));
    await world.redis.kill();
    await expect.poll(inbox).toMatchObject({
      'pawl_collector_up{collector="index"}': 0,
      'pawl_collector_up{collector="queues"}': 1,
    });
    expect(await inbox()).not.toHaveProperty('pawl_open_tasks');

    await world.nats.kill();
    await expect.poll(inbox).toMatchObject({ pawl_ready: 0, 'pawl_collector_up{collector="queues"}': 0 });
    expect(await inbox()).not.toHaveProperty('pawl_dead_letters');

    await Promise.all([world.redis.restart(), world.nats.restart()]);
    await expect.poll(scrape).toMatchObject({ pawl_ready: 6, pawl_open_tasks: 1 });
    await expect.poll(() => world.pawl.runs.list()).toBeDefined();
  });
});
