import { expect, test } from 'vitest';
import { parseProcesses } from './index.ts';
import { boundary, file, flow, model, on, ours, script, tag, timer, user } from './model.fixture.ts';
import { work, works } from './run.fixture.ts';

const task = (attributes, ...children) => tag('task', { id: 'x', ...attributes }, ...children);

test.each([
  ['complexGateway "x": Pawl cannot run', tag('complexGateway', { id: 'x' })],
  ['adHocSubProcess "x": Pawl cannot run', tag('adHocSubProcess', { id: 'x' })],
  ['serviceTask "x": It needs a taskDefinition', tag('serviceTask', { id: 'x' })],
  ['endEvent "x": It needs a taskDefinition', tag('endEvent', { id: 'x' }, on('message', 'm'))],
  ['endEvent "x": It needs an error', tag('endEvent', { id: 'x' }, on('error'))],
  ['boundaryEvent "x": Pawl cannot run its compensate', work('a') + boundary('x', 'a', on('compensate'))],
  ['boundaryEvent "x": An error always interrupts', work('a') + boundary('x', 'a', on('error'), false)],
  [
    'boundaryEvent "x": Pawl runs no event with several',
    work('a') + boundary('x', 'a', on('error') + timer('PT1S')),
  ],
  ['boundaryEvent "x": Its timer is faulty', work('a') + boundary('x', 'a', timer('soon'))],
  ['receiveTask "x": It names no message', tag('receiveTask', { id: 'x' })],
  ['scriptTask "x": Its script must be one expression', script('x', 'print(1)')],
  ['userTask "x": A task goes to groups', user('x', 'user(ana)')],
  ['userTask "x": c:assignee is another engine', tag('userTask', { id: 'x', 'c:assignee': 'ana' })],
  ['task "x": p:mapping has no meaning here', task({}, ours('mapping'))],
  ['task "x": Pawl cannot run its standardLoop', task({}, tag('standardLoopCharacteristics'))],
  ['task "x": Its startQuantity', task({ startQuantity: 2 })],
  ['sequenceFlow "a-b": Its condition is faulty', works('a b') + flow('a b', 'n > 1')],
  [
    'sequenceFlow "x-a": After an event-based',
    tag('eventBasedGateway', { id: 'x' }) + work('a') + flow('x a'),
  ],
  ['sequenceFlow "a-b": It must join', work('a') + tag('subProcess', { id: 's' }, work('b')) + flow('a b')],
])('refuses with %s', async (message, elements) => {
  expect((await parseProcesses(model('p', elements))).problems).toEqual([
    { line: expect.any(Number), message: expect.stringContaining(message) },
  ]);
});

test('every element that cannot run is named, in the order of the file', async () => {
  const source = model(
    'p',
    tag('transaction', { id: 't' }, '\n', tag('sendTask', { id: 'a' })),
    tag('complexGateway', { id: 'g' }),
  );
  const { problems } = await parseProcesses(source);
  expect(problems.map(({ message }) => message.split(':')[0])).toEqual([
    'transaction "t"',
    'sendTask "a"',
    'complexGateway "g"',
  ]);
});

test('what is passed over is said, unless it only concerns the picture', async () => {
  const { notices } = await parseProcesses(
    model('p', task({ 'c:asyncBefore': true, 'xmlns:d': 'urn:draw', 'd:colour': 'red' })),
  );
  expect(notices).toEqual(['task "x": Pawl does not act on c:asyncBefore.']);
});

test('a file is named after the first executable process that no other calls', async () => {
  const { ref, processes, notices } = await parseProcesses(
    file(
      tag('process', { id: 'customer', isExecutable: false }, tag('serviceTask', { id: 'drawn' })),
      tag('process', { id: 'part' }, work('a')),
      tag('process', { id: '_main.v1' }, tag('callActivity', { id: 'c', calledElement: 'part' })),
    ),
  );
  expect([ref, processes.map(({ id }) => id)]).toEqual(['_main.v1', ['part', '_main.v1']]);
  expect(notices).toEqual(['process "customer": It is marked as not executable, and is left out.']);
});
