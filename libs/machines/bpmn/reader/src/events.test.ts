import { expect, test } from 'vitest';
import { boundary, flow, handler, mapping, on, service, tag, timer } from './model.fixture.ts';
import { begin, work, works } from './run.fixture.ts';

const sub = (id, ...body) => tag('subProcess', { id }, ...body);
const end = (id, definition = '') => tag('endEvent', { id }, definition);
const wait = (id, definition) => tag('intermediateCatchEvent', { id }, definition);

const GUARDED = [
  works('a any late'),
  boundary('other', 'a', on('error')),
  boundary('slow', 'a', mapping({}, { why: 'code' }) + on('error', 'SLOW')),
  flow('other any'),
  flow('slow late'),
];

test('an error goes to the boundary with its code before the one that takes any', async () => {
  expect((await begin(GUARDED)).fail('a', 'SLOW').finish('late').output).toEqual({ why: 'SLOW' });
  expect((await begin(GUARDED)).fail('a', 'BROKE').doing).toEqual(['any']);
});

test('an error that nothing catches fails the run with its code', async () => {
  const process = (await begin([works('a b'), boundary('slow', 'a', on('error', 'SLOW'))])).fail(
    'a',
    'BROKE',
  );
  expect([process.error, process.doing]).toEqual([{ code: 'BROKE', message: 'No.' }, []]);
});

test('a faulty expression is an error like any other', async () => {
  const broken = service('a', 'shop:do', { tag: '${missing}' });
  const process = await begin([
    broken,
    work('b'),
    boundary('x', 'a', on('error', 'EXPRESSION_ERROR')),
    flow('x b'),
  ]);
  expect(process.doing).toEqual(['b']);
});

test('an error end event interrupts each scope up to the one that catches it', async () => {
  const inner = sub('inner', works('a b'), end('e', on('error', 'BAD')), flow('a e'));
  const process = await begin([
    sub('outer', inner, work('c')),
    works('d mend'),
    boundary('x', 'outer', on('error', 'BAD')),
    flow('x mend'),
  ]);
  expect(process.finish('a').doing).toEqual(['d', 'mend']);
});

test('an event sub-process catches before the boundary, but not its own errors', async () => {
  const inside = handler('h', on('error'), true, work('mend'), flow('h mend'));
  const process = await begin([
    sub('s', works('a b'), inside),
    work('out'),
    boundary('x', 's', on('error')),
    flow('x out'),
  ]);
  expect(process.fail('a', 'BAD').doing).toEqual(['mend']);
  expect(process.fail('mend', 'BAD').doing).toEqual(['out']);
});

test.each([
  [false, ['b', 'boss']],
  [true, ['boss']],
])('an escalation with cancelActivity=%s leaves %j', async (interrupts, doing) => {
  const inner = sub(
    's',
    tag('intermediateThrowEvent', { id: 'up' }, on('escalation', 'BIG')),
    work('b'),
    flow('up b'),
  );
  const process = await begin([
    inner,
    work('boss'),
    boundary('x', 's', on('escalation', 'BIG'), interrupts),
    flow('x boss'),
  ]);
  expect(process.doing.toSorted()).toEqual(doing);
});

test('an escalation that nothing catches has no effect', async () => {
  expect((await begin([end('e', on('escalation', 'BIG'))])).output).toEqual({});
});

test('a terminate event ends its own scope, which then goes on', async () => {
  const stop = end('stop', tag('terminateEventDefinition'));
  const process = await begin([sub('s', works('a b'), stop, flow('a stop')), works('c d'), flow('s d')]);
  expect(process.finish('a').doing).toEqual(['c', 'd']);
  const whole = await begin([works('a b'), stop, flow('a stop')]);
  expect([whole.finish('a').output, whole.doing]).toEqual([{}, []]);
});

test('a timer waits for a duration, or until a time that a variable holds', async () => {
  const date = tag('timerEventDefinition', {}, tag('timeDate', {}, '${due}'));
  const process = await begin([wait('w', timer('PT1S')), wait('v', date), work('a'), flow('w v a')], {
    due: '1970-01-01T00:00:05Z',
  });
  expect([process.pass(4999).doing, process.pass(1).doing]).toEqual([[], ['a']]);
});

test('a cycle on a boundary fires as often as it says, and ends with its activity', async () => {
  const reminding = [works('a nag'), boundary('t', 'a', timer('R2/PT1S'), false), flow('t nag')];
  expect((await begin(reminding)).pass(9000).doing).toEqual(['a', 'nag', 'nag']);
  expect((await begin(reminding)).pass(1000).finish('a').pass(9000).doing).toEqual(['nag']);
});

test('a timer start event sends a token for each turn of its cycle', async () => {
  const process = await begin([tag('startEvent', { id: 's' }, timer('R2/PT1S')), work('a'), flow('s a')]);
  expect(process.pass(1000).finish('a').output).toBeUndefined();
  expect(process.pass(1000).finish('a').output).toEqual({});
});

test('a message needs its key, and brings its variables', async () => {
  const process = await begin([wait('w', on('message', 'paid'))], { key: 'a/b' });
  expect(process.message('paid', 'a').message('paid').output).toBeUndefined();
  expect(process.message('paid', 'a/b', { sum: 3 }).output).toEqual({ key: 'a/b', sum: 3 });
});

test.each([null, ' ', 'k'.repeat(257)])('a key that no message could have is an error', async (key) => {
  expect((await begin([wait('w', on('message', 'paid'))], { key })).error.code).toBe('EXPRESSION_ERROR');
});

test('a message reaches one token, and a signal reaches all', async () => {
  const two = (definition) => [
    wait('v', definition),
    wait('w', definition),
    works('a b'),
    flow('v a'),
    flow('w b'),
  ];
  expect((await begin(two(on('message', 'm')), { key: 1 })).message('m', 1).doing).toEqual(['a']);
  expect((await begin(two(on('signal', 'go')))).signal('signal:go', null).doing).toEqual(['a', 'b']);
});

test('a message that is sent again is not taken by a later wait', async () => {
  const process = await begin(
    [wait('v', on('message', 'm')), work('a'), wait('w', on('message', 'm')), flow('v a w')],
    { key: 1 },
  );
  expect(
    process.message('m', 1, {}, 'first').finish('a').message('m', 1, {}, 'first').output,
  ).toBeUndefined();
  expect(process.message('m', 1, {}, 'second').output).toEqual({ key: 1 });
});

test('a signal that the process throws interrupts its own tasks', async () => {
  const process = await begin([
    works('a b c'),
    end('e', on('signal', 'stop')),
    boundary('x', 'b', on('signal', 'stop')),
    flow('a e'),
    flow('x c'),
  ]);
  expect(process.finish('a').doing).toEqual(['c']);
});

test('an event sub-process that does not interrupt runs each time, and holds up the end', async () => {
  const process = await begin([work('a'), handler('h', on('message', 'm'), false, work('b'), flow('h b'))], {
    key: 1,
  });
  expect(process.message('m', 1).message('m', 1).finish('a').doing).toEqual(['b', 'b']);
  expect(process.finish('b').finish('b').output).toEqual({ key: 1 });
});

test("an event sub-process that interrupts leaves its scope's boundary listening", async () => {
  const inside = handler('h', timer('PT1S'), true, work('b'), flow('h b'));
  const process = await begin([
    sub('s', work('a'), inside),
    work('c'),
    boundary('x', 's', timer('PT2S')),
    flow('x c'),
  ]);
  expect([process.pass(1000).doing, process.pass(1000).doing]).toEqual([['b'], ['c']]);
});

test('a link event jumps to its other half', async () => {
  const link = tag('linkEventDefinition', { name: 'page2' });
  const process = await begin([
    tag('intermediateThrowEvent', { id: 'go' }, link),
    wait('on', link),
    work('a'),
    flow('on a'),
  ]);
  expect(process.doing).toEqual(['a']);
});

test('interrupting a call whose outcome is in doubt withdraws the question too', async () => {
  const process = await begin([work('a'), boundary('x', 'a', timer('PT1S')), work('b'), flow('x b')]);
  const claim = { type: 'claim-call', effectId: process.pending('tool')[0].id, attempt: 1 };
  expect(
    process
      .send({ ...claim, by: 'w1' })
      .send({ ...claim, by: 'w2' })
      .pending('task'),
  ).toHaveLength(1);
  expect(process.pass(1000).run.pending.map(({ kind }) => kind)).toEqual(['tool']);
});
