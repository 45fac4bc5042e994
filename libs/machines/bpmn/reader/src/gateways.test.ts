import { expect, test } from 'vitest';
import { boundary, flow, on, script, tag, timer } from './model.fixture.ts';
import { begin, works } from './run.fixture.ts';

const gateway = (kind, id, fallback) => tag(`${kind}Gateway`, { id, default: fallback });
const choice = (kind, fallback) => [
  gateway(kind, 'g', fallback),
  works('a b c'),
  flow('g a', '${n > 5}'),
  flow('g b', '= n > 1'),
];

test.each([
  ['exclusive', 9, ['a']],
  ['exclusive', 2, ['b']],
  ['exclusive', 0, ['c']],
  ['inclusive', 9, ['a', 'b']],
  ['inclusive', 0, ['c']],
])('an %s gateway sends %i to %j', async (kind, n, doing) => {
  expect((await begin([flow('g c'), ...choice(kind, 'g-c')], { n })).doing).toEqual(doing);
});

test('a gateway with no way out fails the run, and names itself', async () => {
  const process = await begin(choice('exclusive'), { n: 0 });
  expect(process.error).toEqual({ code: 'NO_FLOW', message: expect.stringContaining('At g:') });
  expect(process.run.pending).toEqual([]);
});

test('a parallel gateway takes one token from each flow, and keeps the spare ones', async () => {
  const process = await begin([
    works('a b c d after'),
    tag('task', { id: 'left' }),
    tag('task', { id: 'right' }),
    gateway('parallel', 'join'),
    ...['a left join after', 'b left', 'c right join', 'd right'].map((row) => flow(row)),
  ]);
  expect(process.finish('a').finish('b').doing).toEqual(['c', 'd']);
  expect(process.finish('c').doing).toEqual(['d', 'after']);
  expect(process.finish('d').doing).toEqual(['after', 'after']);
});

test('a join that can never fire fails the run', async () => {
  const process = await begin(
    [...choice('exclusive'), gateway('parallel', 'join'), flow('a join'), flow('b join')],
    { n: 9 },
  );
  expect(process.finish('c').finish('a').error.code).toBe('PROCESS_STALLED');
});

const INCLUSIVE = [...choice('inclusive'), gateway('inclusive', 'join'), flow('a join c'), flow('b join')];

test('an inclusive gateway waits only for the branches that were taken', async () => {
  expect((await begin(INCLUSIVE, { n: 2 })).finish('b').doing).toEqual(['c']);
  const both = await begin(INCLUSIVE, { n: 9 });
  expect(both.finish('b').doing).toEqual(['a']);
  expect(both.finish('a').doing).toEqual(['c']);
});

test('an inclusive gateway fires when the token that it waits for goes elsewhere', async () => {
  const process = await begin([...INCLUSIVE, boundary('late', 'a', timer('PT1S'))], { n: 9 });
  expect(process.finish('b').pass(1000).doing).toEqual(['c']);
});

test('the first event after an event-based gateway wins, and the others are withdrawn', async () => {
  const race = [
    gateway('eventBased', 'g'),
    tag('intermediateCatchEvent', { id: 'late' }, timer('PT1M')),
    tag('intermediateCatchEvent', { id: 'stop' }, on('signal', 'stop')),
    tag('receiveTask', { id: 'paid', messageRef: 'message.paid' }),
    works('a b c'),
    ...['g late a', 'g stop b', 'g paid c'].map((row) => flow(row)),
  ];
  const outcomes = [
    (await begin(race, { key: 1 })).pass(60_000),
    (await begin(race, { key: 1 })).signal('signal:stop', null),
    (await begin(race, { key: 1 })).message('paid', '1'),
  ];
  expect(outcomes.map(({ run }) => run.pending.map(({ args }) => args?.tag))).toEqual([['a'], ['b'], ['c']]);
});

const counting = (condition) => [
  tag('startEvent', { id: 's' }),
  script('add', '= {n: n + 1}'),
  gateway('exclusive', 'g', 'g-e'),
  tag('endEvent', { id: 'e' }),
  flow('s add g e'),
  flow('g add', condition),
];

test('a long loop pauses, and its state does not grow', async () => {
  const { output, events, run } = await begin(counting('${n < 300}'), { n: 0 });
  expect(output).toEqual({ n: 300 });
  expect(events.filter(({ type }) => type === 'process.paused').length).toBeGreaterThan(1);
  expect(run.state.tokens).toHaveLength(1);
});

test('a loop that never waits is stopped', async () => {
  const tasks = ['a', 'b'].map((id) => tag('task', { id }));
  const { error } = await begin([tag('startEvent', { id: 's' }), ...tasks, flow('s a b a')]);
  expect(error).toEqual({ code: 'PROCESS_LIMIT', message: expect.stringContaining('round and round') });
}, 30_000);
