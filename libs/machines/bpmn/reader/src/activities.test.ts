import { expect, test } from 'vitest';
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
  user,
} from './model.fixture.ts';
import { begin, setupOf, work, works } from './run.fixture.ts';

test('a service task sends its inputs, and keeps only its outputs', async () => {
  const process = await begin(
    [service('a', 'shop:do', { tag: 'a', n: '= n + 1' }, { first: 'items[0].id' })],
    { n: 1 },
  );
  expect(process.pending('tool')[0].args).toEqual({ tag: 'a', n: 2 });
  expect(process.finish('a', { items: [{ id: 7 }], more: 1 }).output).toEqual({ n: 1, first: 7 });
});

test('an agent is a child run', async () => {
  const process = await begin(
    [service('a', 'agent:run', { agentRef: 'clerk', prompt: 'Hi ${who}.' }, { said: 'text' })],
    { who: 'Bo' },
  );
  const [child] = process.pending('child');
  expect(child).toMatchObject({ type: 'agent:run', input: { agentRef: 'clerk', prompt: 'Hi Bo.' } });
  expect(process.settle(child, { ok: true, value: { text: 'Yes.' } }).output.said).toBe('Yes.');
});

test("a script's object becomes variables, and any other value goes by its name", async () => {
  const named = tag(
    'scriptTask',
    { id: 'c', scriptFormat: 'feel', 'c:resultVariable': 'sum' },
    tag('script', {}, 'x + b'),
  );
  const process = await begin([
    script('a', '= {x: 1}'),
    script('b', '${x + 1}'),
    tag('manualTask', { id: 'm' }),
    named,
    flow('a b m c'),
  ]);
  expect(process.output).toEqual({ x: 1, b: 2, sum: 3 });
});

test('a user task goes to its groups, shows its inputs and asks for its outputs', async () => {
  const task = user('u', 'desk, ${context.team}', mapping({ sum: '${n}' }, { ok: 'approved' }));
  const process = await begin([task], { n: 5 }, { team: 'risk' });
  expect(process.pending('task')[0]).toMatchObject({
    groups: ['desk', 'risk'],
    question: { schema: { required: ['approved'] } },
  });
  expect(process.pending('task')[0].question.payload).toEqual({ element: 'u', variables: { sum: 5 } });
  expect(process.reply({ approved: true, n: 0 }).output).toEqual({ n: 5, ok: true });
});

test.each([
  [{}, ['approvers']],
  [{ 'c:candidateGroups': 'a,b' }, ['a', 'b']],
])('a user task with %j goes to %j', async (attributes, groups) => {
  expect((await begin([tag('userTask', { id: 'u', ...attributes })])).pending('task')[0].groups).toEqual(
    groups,
  );
});

test('a call activity gives back only what the called process changed', async () => {
  const process = await begin(
    [tag('callActivity', { id: 'c', calledElement: 'other.v2' }), script('s', '= {a: 2}')],
    { a: 1, b: 1 },
  );
  const [child] = process.pending('child');
  expect(child.input).toEqual({ processRef: 'other.v2', variables: { a: 1, b: 1 } });
  expect(process.settle(child, { ok: true, value: { a: 1, b: 5 } }).output).toEqual({ a: 2, b: 5 });
});

test('a process of the same file is called at the same version', async () => {
  const caller = tag('process', { id: 'p' }, tag('callActivity', { id: 'c', calledElement: 'q' }));
  const process = await begin(file(caller, tag('process', { id: 'q' }, work('a'))));
  expect(process.pending('child')[0].input).toMatchObject({ processRef: 'p@1', processId: 'q' });
});

const LIST = { collection: '${list}', item: 'x', result: '${got}', into: 'all' };
const each = (options) => service('a', 'shop:do', { tag: '${x}' }, { got: 'n' }, many(LIST, options));
const list = ['p', 'q', 'r'];

test('parallel instances keep their variables apart, and their results in order', async () => {
  const process = await begin([each()], { list });
  expect(process.doing).toEqual(list);
  expect(process.finish('r', { n: 3 }).finish('p', { n: 1 }).finish('q', { n: 2 }).output).toEqual({
    list,
    all: [1, 2, 3],
  });
});

test('sequential instances go one at a time', async () => {
  const process = await begin([each({ sequential: true })], { list });
  expect([process.doing, process.finish('p', { n: 1 }).doing]).toEqual([['p'], ['q']]);
});

test('a completion condition withdraws the other instances', async () => {
  const process = await begin([each({ until: '${got > 1}' })], { list });
  expect(process.finish('p', { n: 1 }).finish('r', { n: 3 }).output.all).toEqual([1, null, 3]);
});

test('instances can add to a variable that was there before', async () => {
  const body = tag(
    'subProcess',
    { id: 's' },
    many(undefined, { count: 4 }),
    script('add', '= {sum: sum + loopCounter}'),
  );
  expect((await begin([body], { sum: 0 })).output).toEqual({ sum: 10 });
});

test("the standard's data references name the loop's variables", async () => {
  const loop = `<multiInstanceLoopCharacteristics><loopDataInputRef>list</loopDataInputRef><loopDataOutputRef>all</loopDataOutputRef>
    <inputDataItem name="x"/><outputDataItem name="y"/></multiInstanceLoopCharacteristics>`;
  const data = ['list', 'all'].map((id) => tag('dataObject', { id }));
  expect((await begin([...data, script('s', '= {y: x * 2}', loop)], { list: [1, 2] })).output.all).toEqual([
    2, 4,
  ]);
});

test('no items make no instances, and too many fail the run', async () => {
  expect((await begin([each()], { list: [] })).output.all).toEqual([]);
  expect((await begin([each(), boundary('e', 'a', on('error'))], { list: 10_001 })).error.code).toBe(
    'PROCESS_LIMIT',
  );
});

test("one instance's error interrupts them all", async () => {
  const process = await begin([each(), work('b'), boundary('e', 'a', on('error')), flow('e b')], { list });
  expect(process.fail('q', 'BAD').doing).toEqual(['b']);
});

test('a fork takes new variables, and a model that has the nodes where its tokens are', async () => {
  const forked = async (...elements) => {
    const admission = {
      ok: true,
      ref: 'p@2',
      revision: 2,
      warnings: [],
      setup: await setupOf(model('p', ...elements)),
    };
    const process = await begin([work('a')]);
    return process.send({
      type: 'fork',
      start: { ...process.run.start, id: 'f' },
      asOf: 0,
      prelude: [],
      admission,
      variables: { n: 1 },
    });
  };
  expect((await forked(works('a b'), flow('a b'))).finish('a').finish('b').output).toEqual({ n: 1 });
  expect((await forked(work('b'))).error.code).toBe('INVALID_DEFINITION');
});
