import { bpmn } from '@pawl/bpmn';
import { describe, expect, test } from 'vitest';
import { drive } from '../../../../kernel/src/run.fixture.ts';
import { parseProcesses } from './index.ts';
import {
  boundary,
  file,
  flow,
  many,
  mapping,
  model,
  on,
  script,
  service,
  tag,
  timer,
  user,
} from './model.fixture.ts';
import { begin, setupOf, work, works } from './run.fixture.ts';

const pay = service('pay', 'shop:do', { tag: '${amount}' }, {});
const receive = (...inner) => tag('receiveTask', { id: 'wait', messageRef: 'message.ready' }, ...inner);
const owners = tag(
  'potentialOwner',
  {},
  tag('resourceAssignmentExpression', {}, tag('formalExpression', {}, 'finance')),
);
const decide = (after, condition = '${approved}') => [
  tag('exclusiveGateway', { id: 'g', default: 'g-end' }),
  tag('endEvent', { id: 'end' }),
  flow(`${after} g end`),
  flow('g pay', condition),
  pay,
];
const leftOut = (name) => [expect.stringContaining(`cannot change "${name}"`)];

describe('what a person approved', () => {
  test('is not overwritten by a message, which adds its other variables', async () => {
    const process = await begin([user('finance', 'finance'), receive(), pay, flow('finance wait pay')], {
      key: 1,
    });
    process.reply({ amount: 10 }).message('ready', 1, { amount: 99_999, note: 'Thanks.' });
    expect([process.doing, process.run.warnings]).toEqual([[10], leftOut('amount')]);
    expect(process.finish(10).output.note).toBe('Thanks.');
  });

  test('is not changed by a signal while the person looks at it', async () => {
    const nudge = boundary('nudge', 'finance', on('signal', 'nudge'), false);
    const process = await begin([user('finance', 'finance'), nudge, pay, flow('finance pay')], {
      amount: 10,
    });
    expect(process.signal('signal:nudge', { amount: 99_999 }).reply({}).doing).toEqual([10]);
  });

  test.each([
    ['gave', {}, { amount: 10 }],
    ['only saw', { amount: 10 }, { fine: true }],
  ])('is not overwritten by a later task, where the person %s it', async (_, variables, reply) => {
    const process = await begin(
      [user('finance', 'finance'), user('clerk', 'desk'), pay, flow('finance clerk pay')],
      variables,
    );
    expect([process.reply(reply).reply({ amount: 11 }).doing, process.run.warnings]).toEqual([
      [10],
      leftOut('amount'),
    ]);
  });

  test('protects what is worked out from it', async () => {
    const total = script('total', '= {amount: net * 2}');
    const process = await begin([
      user('finance', 'finance'),
      total,
      user('clerk', 'desk'),
      pay,
      flow('finance total clerk pay'),
    ]);
    expect(process.reply({ net: 5 }).reply({ amount: 11 }).doing).toEqual([10]);
  });

  test("is not overwritten by a script that spreads a sender's object", async () => {
    const process = await begin(
      [user('finance', 'finance'), script('s', '${extra}'), pay, flow('finance s pay')],
      { extra: { amount: 11 } },
    );
    expect(process.reply({ amount: 10 }).doing).toEqual([10]);
  });

  test('is not overwritten by a called process, which is told what is sealed', async () => {
    const call = tag('callActivity', { id: 'c', calledElement: 'other' });
    const process = await begin([user('finance', 'finance'), call, pay, flow('finance c pay')]);
    const [child] = process.reply({ amount: 10 }).pending('child');
    expect(process.settle(child, { ok: true, value: { amount: 11 } }).doing).toEqual([10]);
    expect(child.input.sealed).toEqual(['amount']);
  });

  test('changes where the model names it as an output', async () => {
    const steps = [
      user('finance', 'finance'),
      receive(mapping({}, { amount: 'amount' })),
      pay,
      flow('finance wait pay'),
    ];
    const process = await begin(steps, { key: 1 });
    expect(process.reply({ amount: 10 }).message('ready', 1, { amount: 8 }).doing).toEqual([8]);
  });

  test('is overwritten as before in a run that began without safeguards', async () => {
    const setup = await setupOf(model('p', user('a', 'x'), user('b', 'y'), flow('a b')));
    const driven = drive(bpmn, {
      setup: { ...setup, safeguards: undefined },
      start: { type: 'process:start', input: {} },
    });
    for (const amount of [10, 11]) {
      driven.send({
        type: 'decide',
        effectId: driven.run.pending[0].id,
        by: 'ana',
        verdict: 'replied',
        value: { amount },
      });
    }
    expect(driven.view.output).toEqual({ amount: 11 });
  });
});

describe("a person's decision", () => {
  test('replaces what the starter gave in advance', async () => {
    const process = await begin([user('finance', 'finance'), ...decide('finance')], {
      amount: 5,
      approved: true,
    });
    expect(process.reply({ approved: false }).output.approved).toBe(false);
  });

  test('may be revised when the same task comes round again', async () => {
    const gateway = tag('exclusiveGateway', { id: 'g', default: 'g-rework' });
    const steps = [
      tag('startEvent', { id: 's' }),
      user('finance', 'finance'),
      user('rework', 'desk'),
      gateway,
      pay,
    ];
    const process = await begin(
      [...steps, flow('s finance g rework finance'), flow('g pay', '${approved}')],
      { amount: 5 },
    );
    expect(process.reply({ approved: false }).reply({}).reply({ approved: true }).doing).toEqual([5]);
  });

  test.each([
    [true, false],
    [false, true],
  ])('of %j is neither overruled by a later %j nor stands in for it', async (first, second) => {
    const process = await begin([user('a', 'x'), user('b', 'y'), flow('a b'), ...decide('b')], { amount: 5 });
    process.reply({ approved: first }).reply({ approved: second });
    expect([process.doing, process.pending('task').map(({ groups }) => groups)]).toEqual([[], [['y']]]);
  });

  test('cannot be given by a message, where a timer leads round its task', async () => {
    const task = user('finance', 'finance', mapping({}, { approved: 'approved' }));
    const steps = [
      receive(),
      task,
      boundary('late', 'finance', timer('PT1S')),
      flow('wait finance'),
      flow('late g'),
    ];
    const process = await begin([...steps, ...decide('finance', '= approved = true')], { key: 1, amount: 5 });
    expect(process.message('ready', 1, { approved: true }).pass(1000).output).toEqual({ key: 1, amount: 5 });
  });

  test('cannot be forged with the signal that the process throws after it', async () => {
    const steps = [
      user('finance', 'finance'),
      tag('exclusiveGateway', { id: 'g', default: 'g-end' }),
      tag('endEvent', { id: 'end' }),
      tag('endEvent', { id: 'tell' }, on('signal', 'approved')),
      tag('intermediateCatchEvent', { id: 'hear' }, on('signal', 'approved')),
      flow('finance g end') + flow('g tell', '${approved}') + flow('hear pay'),
      pay,
    ];
    const [forged, honest] = [await begin(steps, { amount: 5 }), await begin(steps, { amount: 5 })];
    expect(forged.signal('signal:approved', null).doing).toEqual([]);
    expect(forged.reply({ approved: false }).error.code).toBe('PROCESS_STALLED');
    expect(honest.reply({ approved: true }).doing).toEqual([5]);
  });
});

describe('who is asked', () => {
  test.each([
    tag('manualTask', { id: 'm' }, owners),
    tag('task', { id: 'm' }, owners),
    tag('manualTask', { id: 'm', 'c:candidateGroups': 'finance' }),
  ])('a task that names people asks them: %s', async (task) => {
    const process = await begin([task, work('pay'), flow('m pay')]);
    expect([process.doing, process.pending('task')[0]?.groups]).toEqual([[], ['finance']]);
  });

  test('each instance may go to a group of a list that the model fixes', async () => {
    const process = await begin(
      [user('u', '${team}', many({ collection: '= ["legal", context.desk]', item: 'team' }))],
      {},
      { desk: 'north' },
    );
    expect(process.pending('task').map(({ groups }) => groups)).toEqual([['legal'], ['north']]);
  });

  test('a value that fills in a part of a name cannot add a group', async () => {
    const process = await begin([user('u', 'desk-${context.region}')], {}, { region: 'north,interns' });
    expect(process.pending('task')[0].groups).toEqual(['desk-north,interns']);
  });
});

const gateway = (attributes, ...flows) =>
  tag('exclusiveGateway', { id: 'x', ...attributes }) + works('a b') + flows.join('');
const guarded = (attributes, body = '') =>
  tag(
    'sequenceFlow',
    { id: 'x-a', sourceRef: 'x', targetRef: 'a' },
    tag('conditionExpression', { 'xsi:type': 'tFormalExpression', ...attributes }, body),
  );

test.each([
  ['conditionExpression is empty', work('x') + work('a') + guarded({})],
  ['conditionExpression is in another file', work('x') + work('a') + guarded({ 'c:resource': 'ok.groovy' })],
  [
    'conditionExpression is in another file',
    work('x') + work('a') + guarded({ 'c:resource': 'ok.groovy' }, 'true'),
  ],
  ['completionCondition is empty', work('x', many(undefined, { count: '2', until: ' ' }))],
  ['x-b would never be taken', gateway({ default: 'x-b' }, flow('x a'), flow('x b'))],
  ['x-b would never be taken', gateway({}, flow('x a'), flow('x b', '${no}'))],
  ['x-b would never be taken', user('u', 'finance') + gateway({}, flow('u x a'), flow('x b'))],
  ['default must be one of its own', gateway({ default: 'a-b' }, flow('x a b'))],
  ['names people, and would not ask them', work('x', owners)],
  ['names people, and would not ask them', tag('subProcess', { id: 'x' }, owners, work('a'))],
  [
    'c:candidateGroups is another',
    tag('scriptTask', { id: 'x', 'c:candidateGroups': 'a' }, tag('script', {}, '=1')),
  ],
  ['may read only context', user('x', '${team}')],
  ['may read only context', user('x', '= "desk-" + region')],
  ['may read only context', user('x', '${team}', many({ collection: '${teams}', item: 'team' }))],
  ['candidate group is faulty. It is empty', tag('userTask', { id: 'x', 'c:candidateGroups': '' })],
  [
    'pass over everything in the namespace',
    tag('task', { id: 'x', 'xmlns:q': 'http://kirto.dev/spec/flow/bpmn' }),
  ],
])('what would be passed over is refused: %s (%#)', async (message, elements) => {
  expect((await parseProcesses(model('p', elements))).problems).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining(message) }),
  );
});

test('a caller that is marked as not executable does not turn what it calls into the main process', async () => {
  const caller = tag(
    'process',
    { id: 'p', isExecutable: false },
    user('u', 'finance'),
    tag('callActivity', { id: 'c', calledElement: 'q' }),
  );
  const { problems } = await parseProcesses(file(caller, tag('process', { id: 'q' }, work('a'))));
  expect(problems?.[0].message).toContain('It calls q, which would start without it');
});

test('a condition that cannot be worked out leaves a warning on the run', async () => {
  const process = await begin([script('s', '= 1'), ...decide('s', '= amount <= 1000')], { amount: '9,000' });
  expect([process.doing, process.run.warnings]).toEqual([
    [],
    [expect.stringContaining('At g: The condition')],
  ]);
});

test("the results that instances have given outlast another instance's error", async () => {
  const loop = many({ collection: '= ["a", "b"]', item: 'each', result: '${row}', into: 'rows' });
  const process = await begin([
    service('t', 'shop:do', { tag: '${each}' }, { row: '' }, loop),
    boundary('oops', 't', on('error')),
  ]);
  expect(process.finish('a', 'first').fail('b', 'BROKEN').output).toEqual({ rows: ['first', null] });
});
