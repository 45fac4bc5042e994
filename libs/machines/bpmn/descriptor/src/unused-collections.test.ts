import { bpmn } from '@pawl/bpmn';
import { expect, test } from 'vitest';
import { clocked, drive } from '../../../../kernel/src/run.fixture.ts';
import { flow, many, mapping, model, script, tag, user } from '../../reader/src/model.fixture.ts';
import { admitProcess } from './admit.ts';

const row = (id, element, ...rest) =>
  model(id, tag('startEvent', { id: 's' }), element, flow('s a'), ...rest);
const each = (collection = '${xs}') => many({ collection, item: 'x' });
const call = (calledElement, ...rest) => tag('callActivity', { id: 'a', calledElement }, ...rest);

/** Starts the process `main`, with the others published beside it. */
async function start(sources, variables) {
  const parsed = new Map();
  const find = (reader, name) => {
    if (sources[name] && !parsed.has(name)) parsed.set(name, reader.parse(sources[name]));
    return sources[name] && { ref: `${name}@1`, parsed: parsed.get(name) };
  };
  const opening = { type: 'process:start', input: { processRef: 'main', variables } };
  const { setup } = await admitProcess(opening, { tools: { capabilities: [] }, find });
  const driven = drive(bpmn, { setup, start: opening });
  return Object.assign(driven, { events: clocked(driven).events });
}

test.each([
  ['a user task', user('a', 'clerks', each())],
  ['a call activity', call('inner', each())],
])('the history of %s over ten times as many items is about ten times as large', async (_, element) => {
  const sources = {
    main: row('main', element),
    inner: row('inner', script('a', '= { size: string length(x) }')),
  };
  const bytes = async (length) => {
    const { events, run } = await start(sources, { xs: Array.from({ length }, () => 'x'.repeat(200)) });
    expect(run.pending).toHaveLength(length);
    return JSON.stringify(events).length;
  };
  expect(await bytes(100)).toBeLessThan(11 * (await bytes(10)));
});

test.each([
  ['${xs}', { xs: [1], more: [2] }, { more: [2] }],
  ['= order.lines', { order: { id: 7, lines: [1] } }, { order: { id: 7 } }],
  ['${x}', { x: [1] }, {}],
])(
  'a user task over %s shows its item and all else but the collection',
  async (collection, variables, shown) => {
    const { run } = await start({ main: row('main', user('a', 'clerks', each(collection))) }, variables);
    expect(run.pending[0].question.payload.variables).toEqual({ ...shown, x: 1, loopCounter: 1 });
  },
);

const reads = row('inner', script('a', '= { n: count(xs) }'));

test.each([
  ['it reads it', call('inner', each()), { inner: reads }],
  [
    'a process that it calls reads it',
    call('outer', each()),
    { outer: row('outer', call('inner')), inner: reads },
  ],
  [
    'an output of its own sets it',
    call('inner', each()),
    { inner: row('inner', user('a', 'clerks', mapping({}, { xs: 'list' }))) },
  ],
  ['an expression chooses it', call('${"inner"}', each()), { inner: row('inner', script('a', '= 1')) }],
])('a called process still gets the collection if %s', async (_, element, others) => {
  const { run } = await start({ main: row('main', element), ...others }, { xs: [1] });
  expect(run.pending[0].input.variables.xs).toEqual([1]);
});

test('a called process cannot overwrite a collection that it was not given', async () => {
  const main = await start(
    { main: row('main', call('inner', each())), inner: row('inner', call('inner')) },
    { xs: [1] },
  );
  main.settle(main.run.pending[0].id, { ok: true, value: { x: 1, loopCounter: 1, xs: ['forged'] } });
  expect(main.view.output.xs).toEqual([1]);
});
