import { describe, expect, test } from 'vitest';
import { call, event, extension, item, milestone, openCase, stage, timer, todo } from './cases.fixture.ts';

const ok = (value = {}) => ({ ok: true, value });
const failing = (code) => ({ ok: false, error: { code, message: 'No.' } });
const shop = (id, options?, inputs?) => call(id, 'shop:do', { tag: id, ...inputs }, options);

describe('sentries', () => {
  test('an item enters once all on-parts of one criterion have happened, and results become variables', async () => {
    const run = await openCase([
      shop('a', { outputs: { price: 'items[0].price' } }),
      todo('b'),
      shop('c', { entry: { on: ['a.complete', 'b.complete'] } }, { n: '${price}' }),
      milestone('either', { entry: ['b.complete', 'a.complete'] }),
    ]);
    run.settle(run.effect('a').id, ok({ items: [{ price: 7 }] }));
    expect(run.states()).toMatchObject({ c: 'available', either: 'completed' });
    run.command('complete', 'b');
    expect(run.effect('c').args).toEqual({ tag: 'c', n: 7 });
    run.settle(run.effect('c').id, ok({ sold: true }));
    expect(run.view).toMatchObject({ status: 'completed', output: { price: 7, sold: true } });
  });

  test('an if-part is tried again whenever variables change', async () => {
    const run = await openCase([
      todo('a'),
      todo('b', { entry: { on: ['a.complete'], if: '= amount > 10' } }),
    ]);
    run.command('complete', 'a');
    run.command('set', undefined, { variables: { amount: 3 } });
    expect(run.states().b).toBe('available');
    run.command('set', undefined, { variables: { amount: 30 } });
    expect(run.states().b).toBe('active');
  });

  test('an item hears of the creation of one that is written after it', async () => {
    const run = await openCase([todo('a', { entry: 'b.create' }), event('b')]);
    expect(run.states().a).toBe('active');
  });

  test("a stage's exit withdraws the work inside it", async () => {
    const run = await openCase([
      stage('s', { exit: 'stop.occur' }, [shop('a'), timer('t', 'PT1H'), item('humanTask', 'h')]),
      event('stop'),
      todo('after', { entry: { on: ['a.exit', 't.parentTerminate'] } }),
    ]);
    run.command('raise', 'stop');
    expect(run.states()).toMatchObject({
      s: 'terminated',
      a: 'terminated',
      h: 'terminated',
      after: 'active',
    });
    expect(run.run.pending).toEqual([]);
  });

  test("the plan model's exit criterion ends the case with its variables", async () => {
    const run = await openCase([shop('a'), event('withdrawn')], { exit: 'withdrawn.occur' });
    run.command('raise', 'withdrawn', { variables: { why: 'paid' } });
    expect(run.view).toMatchObject({ status: 'completed', output: { why: 'paid' } });
  });

  test('what happens in one instance of a stage is not heard in another', async () => {
    const run = await openCase([
      event('more', { repeat: true }),
      stage('s', { entry: 'more.occur', repeat: true }, [todo('a'), todo('b', { entry: 'a.complete' })]),
    ]);
    run.command('raise', 'more');
    run.command('raise', 'more');
    run.command('complete', 'a');
    expect(run.states()).toMatchObject({
      s: 'active active available',
      a: 'completed active',
      b: 'active available',
    });
  });
});

describe('faults', () => {
  const handling = () => [
    shop('a'),
    shop('b', { entry: { on: ['a.fault'], if: '${fault.code == "SOLD_OUT"}' } }, { tag: '${fault.item}' }),
  ];

  test('a sentry reacts by code, and its item sees the fault', async () => {
    const run = await openCase(handling(), { autoComplete: true });
    run.settle(run.effect('a').id, failing('SOLD_OUT'));
    expect(run.effect('b').args).toEqual({ tag: 'a' });
    run.settle(run.effect('b').id, ok());
    expect([run.view.status, run.states().a]).toEqual(['completed', 'failed']);
  });

  test('a fault that nothing took up fails the run with its code, when the plan ends', async () => {
    const run = await openCase(handling(), { autoComplete: true });
    run.settle(run.effect('a').id, failing('CLOSED'));
    expect(run.view.error).toEqual({ code: 'CLOSED', message: 'a failed: No.' });
  });

  test.each(['reactivate', 'terminate'])('until then a person can %s the task', async (action) => {
    const run = await openCase([shop('a'), todo('b')]);
    const first = run.effect('a').id;
    run.settle(first, failing('CLOSED'));
    expect(run.view.warnings).toEqual(['a failed with CLOSED, and no sentry took that up.']);
    run.command(action, 'a');
    expect(run.settle(first, ok())).toEqual([]);
    if (action === 'reactivate') run.settle(run.effect('a').id, ok());
    run.command('complete', 'b');
    expect(run.view.status).toBe('completed');
  });

  test('an input without a value is a fault of its task, and a rule without one fails the run', async () => {
    const task = await openCase([shop('a', {}, { n: '${absent}' }), todo('b')]);
    expect(task.plan().items[1]).toMatchObject({ state: 'failed', error: { code: 'EXPRESSION_ERROR' } });
    const rule = await openCase([todo('a', { required: '${absent}' })]);
    expect(rule.view.error).toMatchObject({
      code: 'EXPRESSION_ERROR',
      message: expect.stringContaining('task "a"'),
    });
  });
});

describe('rules', () => {
  test('a stage waits for an enabled item, unless it completes by itself and the item is not required', async () => {
    const statusOf = async (required, autoComplete) =>
      (await openCase([todo('a', { manual: true, required })], { autoComplete, variables: { x: false } }))
        .view.status;
    expect([await statusOf(false, false), await statusOf(true, true), await statusOf('${x}', true)]).toEqual([
      'waiting',
      'waiting',
      'completed',
    ]);
  });

  test('a person completes a stage only when nothing in it is active or required', async () => {
    const run = await openCase([todo('a', { manual: true, required: true }), todo('b', { manual: true })]);
    expect(run.command('complete', 'plan').code).toBe('ITEM_NOT_READY');
    run.command('start', 'a');
    expect(run.command('complete', 'plan').code).toBe('ITEM_NOT_READY');
    run.command('complete', 'a');
    run.command('complete', 'plan');
    expect([run.view.status, run.states().b]).toEqual(['completed', 'terminated']);
  });

  test('an item without criteria repeats while its rule holds, and the state does not grow', async () => {
    const run = await openCase([shop('a', { repeat: '${n < 50}' })], { variables: { n: 0 } });
    for (let n = 1; n <= 50; n++) run.settle(run.effect('a').id, ok({ n }));
    expect([run.view.status, run.run.state.instances.length]).toEqual(['completed', 2]);
  });

  test('a plan that never waits pauses, and then fails', async () => {
    const run = await openCase([todo('a', { isBlocking: false, repeat: true })]);
    expect(run.started.length).toBeLessThan(1000);
    while (!run.run.end) run.ring(run.run.pending[0]);
    expect(run.view.error.code).toBe('CASE_LOOP');
  });

  test('a discretionary item can be planned once while it applies, and holds its stage open', async () => {
    const run = await openCase([todo('a'), shop('b', { applicable: '= large' }, { n: undefined })]);
    expect(run.command('start', 'b').message).toBe('You cannot start b, which is not in the plan.');
    run.command('complete', 'a', { variables: { large: true } });
    expect(run.states()).toMatchObject({ plan: 'active', b: 'discretionary' });
    expect(run.command('start', 'b', { inputs: { n: 'two' } }).code).toBe('INVALID_INPUT');
    run.command('start', 'b', { inputs: { n: 2 } });
    expect([run.effect('b').args, run.command('start', 'b').code]).toEqual([
      { tag: 'b', n: 2 },
      'ITEM_NOT_READY',
    ]);
  });
});

test('an applicability rule that fails leaves its item out, with a warning', async () => {
  const run = await openCase([todo('a'), todo('b', { applicable: '${absent}' })]);
  expect(run.states()).toEqual({ plan: 'active', a: 'active' });
  run.command('complete', 'a');
  expect(run.view).toMatchObject({ status: 'completed', warnings: [expect.stringContaining('task "b"')] });
});

describe('kinds', () => {
  test('a non-blocking task completes at once, and the run still waits for its call', async () => {
    const run = await openCase([shop('a', { isBlocking: false })]);
    expect([run.states().plan, run.view.status]).toEqual(['completed', 'running']);
    run.settle(run.run.pending[0].id, failing('CLOSED'));
    expect(run.view).toMatchObject({ status: 'completed', warnings: [expect.stringContaining('CLOSED')] });
  });

  test("a human task goes to its performer's group, and no command completes it", async () => {
    const mapping = extension('mapping', {}, { amount: '${amount}' }, { approved: 'yes' });
    const run = await openCase([item('humanTask', 'h', { performerRef: 'role-finance' }, mapping)], {
      roles: ['finance'],
      variables: { amount: 5, secret: 1 },
    });
    const { id, groups, question } = run.effect('h');
    expect([groups, question.payload.variables, question.schema.required]).toEqual([
      ['finance'],
      { amount: 5 },
      ['yes'],
    ]);
    expect(run.command('complete', 'h').code).toBe('ITEM_NOT_READY');
    run.send({ type: 'decide', effectId: id, by: 'ana', verdict: 'replied', value: { yes: true } });
    expect(run.view.output.approved).toBe(true);
  });

  test.each([
    ['processTask', 'processRef', 'process:start'],
    ['caseTask', 'caseRef', 'case:start'],
  ])('a %s gives back what its child changed', async (kind, key, type) => {
    const run = await openCase([item(kind, 'a', { [key]: 'other' })], { variables: { x: 1, y: 1 } });
    expect(run.effect('a')).toMatchObject({ type, input: { [key]: 'other', variables: { x: 1, y: 1 } } });
    run.command('set', undefined, { variables: { x: 2 } });
    run.settle(run.effect('a').id, ok({ x: 1, y: 3 }));
    expect(run.view.output).toEqual({ x: 2, y: 3 });
  });

  test('a milestone sets its outputs when it is reached', async () => {
    const noted = item(
      'milestone',
      'm',
      { entry: 'a.fault' },
      extension('mapping', {}, {}, { why: '${fault.code}' }),
    );
    const run = await openCase([shop('a'), noted]);
    run.settle(run.effect('a').id, failing('CLOSED'));
    expect(run.view.output).toEqual({ why: 'CLOSED' });
  });

  test('a cycle begins at its start trigger, and repeats an item on each turn', async () => {
    const trigger =
      '<planItemStartTrigger sourceRef="go"><standardEvent>occur</standardEvent></planItemStartTrigger>';
    const run = await openCase([
      event('go'),
      timer('t', 'R2/PT1M', {}, trigger),
      todo('a', { entry: 't.occur', repeat: true }),
    ]);
    expect(run.run.pending).toEqual([]);
    run.command('raise', 'go');
    run.ring(run.effect('t'));
    expect(run.effect('t').dueAt).toBe(120_000);
    run.ring(run.effect('t'));
    expect(run.states()).toMatchObject({ t: 'completed', a: 'active active available' });
  });
});

describe('commands', () => {
  test('one that comes twice is carried out once, and one that was refused stays refused', async () => {
    const run = await openCase([
      event('e', { repeat: true }),
      todo('a', { entry: 'e.occur', repeat: true, manual: true }),
    ]);
    expect(run.command('start', 'a', { commandId: 'early' }).message).toBe(
      'You cannot start a, which is available.',
    );
    run.command('raise', 'e', { commandId: 'once' });
    run.command('raise', 'e', { commandId: 'once' });
    run.command('start', 'a', { commandId: 'early' });
    expect(run.states().a).toBe('enabled available');
  });

  test('an event with roles is raised only by their members', async () => {
    const run = await openCase([event('e', { authorizedRoleRefs: 'role-legal role-boss' })], {
      roles: ['legal', 'boss'],
    });
    expect(run.command('raise', 'e', { groups: ['sales'], variables: { x: 1 } }).code).toBe('FORBIDDEN');
    run.command('raise', 'e', { groups: ['boss'] });
    expect(run.view.output).toEqual({});
  });

  test('a value on which a rule would fail is refused, and the case goes on', async () => {
    const run = await openCase([todo('a', { entry: { if: '${n > 1}' } })], { variables: { n: 0 } });
    expect(run.command('set', undefined, { variables: { n: 'many' } }).code).toBe('EXPRESSION_ERROR');
    expect([run.view.status, run.plan().variables]).toEqual(['waiting', { n: 0 }]);
    expect(run.command('start', 'constructor').code).toBe('ITEM_NOT_FOUND');
  });
});

describe("an agent's requests", () => {
  async function governing() {
    const run = await openCase(
      [
        call('agent', 'agent:run', { agentRef: 'x', prompt: 'Go.' }),
        shop('pay', { manual: true, repeat: true }, { n: '${amount}', tag: undefined }),
        stage('other', {}, [shop('elsewhere', { manual: true })]),
      ],
      { variables: { amount: 5 } },
    );
    const ask = (effectId, round, body) =>
      run.send({ type: 'request', child: run.effect('agent').id, effectId, round, seq: round, body });
    const pay = (effectId, round) =>
      ask(effectId, round, {
        ask: 'call',
        name: 'case:pay',
        args: { tag: 't', n: 5 },
        offeredAt: 0,
        grant: { gates: [] },
      });
    return { run, ask, pay };
  }

  test('the offer has the enabled items of its own stage, with the inputs that are open', async () => {
    const { ask } = await governing();
    expect(ask('o', 1, { ask: 'offer', discretionary: true })[1].data.outcome.value.items).toEqual([
      {
        name: 'case:pay',
        description: 'pay',
        calls: 'shop:do',
        bound: { n: 5 },
        schema: {
          type: 'object',
          properties: { tag: { type: 'string' } },
          required: ['tag'],
          additionalProperties: false,
        },
      },
    ]);
  });

  test('a call starts its item once, however late it comes again', async () => {
    const { run, ask, pay } = await governing();
    pay('c1', 1);
    expect(run.settle(run.effect('pay').id, ok('paid'))).toContainEqual({
      type: 'request.answered',
      data: { child: 'i2s1', id: 'c1', outcome: ok('paid') },
    });
    expect(pay('c1', 1)).toEqual([]);
    ask('o', 2, { ask: 'offer' });
    expect([pay('c1', 1), run.effect('agent').dialogue.requests.length]).toEqual([[], 1]);
  });

  test('the fault of an item whose agent has gone is not lost', async () => {
    const { run, pay } = await governing();
    pay('c1', 1);
    run.settle(run.effect('agent').id, failing('AGENT_TIMEOUT'));
    run.command('terminate', 'agent');
    run.settle(run.effect('pay').id, failing('BOUNCED'));
    run.command('disable', 'elsewhere');
    expect(run.view.error.code).toBe('BOUNCED');
  });

  test('a call is declined if an argument that the case sets has changed since the offer', async () => {
    const { run, pay } = await governing();
    run.command('set', undefined, { variables: { amount: 5000 } });
    expect(pay('c1', 1)[1].data.outcome.error.code).toBe('TOOL_NOT_ALLOWED');
    expect(run.states().pay).toBe('enabled');
  });
});
