import { describe, expect, test } from 'vitest';
import { call, caseFile, event, extension, item, openCase, stage, timer, todo } from './cases.fixture.ts';
import { parseCase } from './index.ts';

const STARTER = { groups: [] };
const ask = (id, options = {}, inputs?, outputs?) =>
  item('humanTask', id, options, extension('mapping', {}, inputs, outputs));
const payout = (options) => call('payout', 'shop:do', { tag: '${amount}' }, options);
const reply = (run, id, value) =>
  run.send({ type: 'decide', effectId: run.effect(id).id, by: 'fin', verdict: 'replied', value });
const set = (run, variables, who = STARTER) => run.command('set', undefined, { ...who, variables })?.code;
const whenCovered = { entry: { if: '= covered = true' } };

describe("a starter's command", () => {
  test.each([
    ['without outputs', undefined],
    ['with outputs', { covered: 'covered' }],
  ])('cannot change the answer of a task %s, and an admin can', async (_, outputs) => {
    const run = await openCase([ask('review', {}, {}, outputs), payout(whenCovered), event('go')], {
      variables: { amount: 10, covered: false },
    });
    reply(run, 'review', { covered: false });
    expect(set(run, { covered: true })).toBe('FORBIDDEN');
    expect(run.command('raise', 'go', { ...STARTER, variables: { covered: true } })?.code).toBe('FORBIDDEN');
    expect([set(run, { covered: false, note: 'Please.' }), run.effect('payout')]).toEqual([
      undefined,
      undefined,
    ]);
    expect([set(run, { covered: true }, { groups: [], admin: true }), run.effect('payout').args]).toEqual([
      undefined,
      { tag: 10 },
    ]);
  });

  test('cannot give the answer before the person does', async () => {
    const run = await openCase([ask('review', {}, {}, { covered: 'covered' }), payout(whenCovered)], {
      variables: { amount: 10 },
    });
    expect(set(run, { covered: true })).toBe('FORBIDDEN');
  });

  test('cannot change what a call will use once a person has been asked, but can change the rest', async () => {
    const run = await openCase([ask('review'), payout({ entry: 'review.complete', manual: true })], {
      variables: { amount: 10, note: 'a' },
    });
    expect([set(run, { amount: 999 }), set(run, { note: 'b' })]).toEqual(['FORBIDDEN', undefined]);
    reply(run, 'review', {});
    expect(run.command('start', 'payout', { ...STARTER, variables: { amount: 999 } })?.code).toBe(
      'FORBIDDEN',
    );
  });

  test('cannot raise an amount that was small enough to need no review', async () => {
    const items = [
      ask('review', { entry: { if: '= amount > 100' } }),
      payout({ entry: [{ if: '= amount <= 100' }, 'review.complete'], manual: true }),
    ];
    expect(set(await openCase(items, { variables: { amount: 10 } }), { amount: 999 })).toBe('FORBIDDEN');
  });

  test('changes any variable of a case that asks nobody', async () => {
    const run = await openCase([payout({ entry: { if: '= amount > 5' } })], { variables: { amount: 1 } });
    expect([set(run, { amount: 9 }), run.effect('payout').args]).toEqual([undefined, { tag: 9 }]);
  });

  test('cannot disable a required human task', async () => {
    const run = await openCase(
      [
        stage('checks', {}, [ask('review', { manual: true, required: true })]),
        payout({ entry: 'checks.complete' }),
      ],
      { variables: { amount: 10 } },
    );
    expect([run.command('disable', 'review', STARTER)?.code, run.effect('payout')]).toEqual([
      'FORBIDDEN',
      undefined,
    ]);
  });
});

test('a human task that fails for want of a variable holds its stage until it is asked', async () => {
  const items = [
    stage('checks', { autoComplete: true }, [ask('review', {}, { why: '${reason}' })]),
    payout({ entry: 'checks.complete' }),
  ];
  const run = await openCase(items, { variables: { amount: 10 } });
  expect(run.states()).toMatchObject({ review: 'failed', payout: 'available' });
  expect([
    run.command('terminate', 'review', STARTER).code,
    run.command('complete', 'checks', STARTER).code,
  ]).toEqual(['FORBIDDEN', 'ITEM_NOT_READY']);
  run.command('reactivate', 'review', { ...STARTER, variables: { reason: 'Storm.' } });
  reply(run, 'review', {});
  expect(run.effect('payout').args).toEqual({ tag: 10 });
});

describe('a task without outputs', () => {
  const later = { entry: 'review.complete' };
  const settle = (run, value) => run.settle(run.effect('later').id, { ok: true, value });

  test.each([
    ['a lookup', call('later', 'shop:do', { tag: 'find' }, later), settle],
    ['a process', item('processTask', 'later', { ...later, processRef: 'other' }), settle],
    ['another person', ask('later', later), (run, value) => reply(run, 'later', value)],
  ])('leaves an approved amount alone when it is %s', async (_, task, answer) => {
    const run = await openCase([ask('review'), task, payout({ entry: 'later.complete' })]);
    reply(run, 'review', { amount: 10 });
    answer(run, { amount: 11, more: 1 });
    expect([run.effect('payout').args, run.plan().variables.more]).toEqual([{ tag: 10 }, 1]);
    expect(run.run.warnings).toEqual([expect.stringContaining('later cannot change "amount"')]);
  });

  test('fails, where a sentry reads the variable that it may not change', async () => {
    const run = await openCase(
      [
        ask('review'),
        call('later', 'shop:do', { tag: 'find' }, later),
        payout({ entry: { on: ['later.complete'], if: '= safe' } }),
      ],
      { variables: { amount: 1, safe: true } },
    );
    reply(run, 'review', {});
    settle(run, { safe: false });
    expect([run.effect('payout'), run.plan().items.find(({ error }) => error)?.error.code]).toEqual([
      undefined,
      'VARIABLE_CONFLICT',
    ]);
  });

  test('replaces what the starter gave, while nobody has been asked', async () => {
    const run = await openCase(
      [call('later', 'shop:do', { tag: 'find' }), payout({ entry: 'later.complete' })],
      { variables: { amount: 999 } },
    );
    settle(run, { amount: 10 });
    expect(run.effect('payout').args).toEqual({ tag: 10 });
  });
});

test('a sentry warns of a value that it cannot compare, and not of one that it waits for', async () => {
  const run = await openCase([payout({ entry: { if: '= amount <= 100' } })]);
  expect(run.run.warnings).toEqual([]);
  set(run, { amount: '9,000' });
  expect([run.effect('payout'), run.run.warnings]).toEqual([
    undefined,
    [expect.stringContaining('compares text with a number')],
  ]);
});

test('a human task that does not block gets a notice', async () => {
  const { notices } = await parseCase(caseFile([item('humanTask', 'a', { isBlocking: false })]));
  expect(notices).toEqual([expect.stringContaining('asks nobody')]);
});

test("a planning table's roles do not lift those of the listener in it", async () => {
  const source = caseFile([event('waive', { applicable: true, authorizedRoleRefs: 'role-legal' })], {
    roles: ['legal', 'desk'],
  });
  const { model } = await parseCase(
    source.replace('<planningTable', '<planningTable authorizedRoleRefs="role-desk role-legal"'),
  );
  expect(model.items.waive.roles).toEqual(['legal']);
});

test.each([
  ['condition is empty', caseFile([todo('a', { entry: { if: ' ' } })])],
  ['condition is empty', caseFile([todo('a', { applicable: ' ' })])],
  ['ifPart has no condition', caseFile([todo('a', { entry: { if: true } })])],
  ['neither an on-part nor an ifPart', caseFile([todo('a', { entry: {} })])],
  [
    'No item names it',
    caseFile([todo('a', { applicable: '= ok' })]).replace(' applicabilityRuleRefs="a-rule"', ''),
  ],
  ['may read only context', caseFile([item('humanTask', 'a', { 'camunda:candidateGroups': '${team}' })])],
  ['It is empty', caseFile([item('humanTask', 'a', { 'camunda:candidateGroups': '' })])],
  ['at least once', caseFile([timer('a', 'R0/PT1M')])],
  [
    'both a caseRef and',
    caseFile([item('caseTask', 'a', { caseRef: 'x' }, '<caseRefExpression>${y}</caseRefExpression>')]),
  ],
])('what would be passed over is refused: %s (%#)', async (message, source) => {
  expect((await parseCase(source)).problems).toEqual([
    expect.objectContaining({ message: expect.stringContaining(message) }),
  ]);
});
