import { expect, test } from 'vitest';
import { call, caseFile, event, item, milestone, stage, timer, todo } from './cases.fixture.ts';
import { parseCase } from './index.ts';

const raw = (rest) => ({ use: '', rest });

test.each([
  [[item('decisionTask', 'a')], 'decisionTask "a-definition": Pawl runs no DMN'],
  [
    [todo('a'), todo('b', { entry: 'a.suspend' })],
    'planItemOnPart of sentry "b-entryCriterion0-sentry": It waits for "suspend"',
  ],
  [[milestone('m', {}), todo('b', { entry: 'm.complete' })], 'never happens to m'],
  [[todo('a', { entry: 'nobody.complete' })], 'unresolved reference <nobody>'],
  [[todo('a', { required: 'yes' })], 'requiredRule of planItem "a": Its condition is faulty'],
  [[todo('a'), event('e', { entry: 'a.complete' })], 'planItem "e": An event listener can have no entry'],
  [[timer('t', 'soon')], 'timerEventListener "t-definition": Its timerExpression is faulty'],
  [[call('a', 'shop:do', { tag: undefined })], 'Its input "tag" needs a value'],
  [[call('a', 'shop:do', {}, { isBlocking: false, outputs: { x: 'y' } })], 'it can have no outputs'],
  [[item('processTask', 'a')], 'It needs a processRef'],
  [[todo('a', { isBloking: false })], 'It has no attribute "isBloking"'],
  [[item('humanTask', 'a', { 'camunda:assignee': 'ana' })], "camunda:assignee is another engine's"],
  [
    [item('humanTask', 'a', {}, '<extensionElements><p:taskDefinition type="a:b"/></extensionElements>')],
    'has no meaning here',
  ],
  [[event('e', { authorizedRoleRefs: 'boss' })], 'no role of the case'],
  [[item('task', 'a', {}, '<input id="in"/>')], 'caseParameter "in"'],
  [[raw('<sentry id="s"><caseFileItemOnPart id="f"/></sentry>')], 'caseFileItemOnPart "f"'],
  [
    [stage('s', {}, [raw('<planItem id="again" definitionRef="s-definition"/>')])],
    'planItem "again": It puts s-definition inside itself',
  ],
])('what cannot run is refused by its kind and id (%#)', async (items, message) => {
  const { problems } = await parseCase(caseFile(items));
  expect(problems.map((problem) => problem.message).join('\n')).toContain(message);
});

test('what another engine only shows is a notice, and its candidate groups count', async () => {
  const { model, notices } = await parseCase(
    caseFile([item('humanTask', 'a', { 'camunda:formKey': 'f', 'camunda:candidateGroups': 'x, y' })]),
  );
  expect([model.items.a.groups, notices]).toEqual([
    ['x, y'],
    ['humanTask "a-definition": Pawl does not act on camunda:formKey.'],
  ]);
});

test('there may be space around the = of an attribute, and text keeps its own', async () => {
  const source = caseFile([todo('a', { name: "x = 'y'", documentation: 'b = "c"' })]).replace(
    ' name=',
    ' name\n = ',
  );
  expect((await parseCase(source)).model.items.a).toMatchObject({
    name: "x = 'y'",
    documentation: 'b = "c"',
  });
});

test.each(['', 'text', '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"/>', '<definitions'])(
  '%j is no case',
  async (source) => {
    expect(await parseCase(source)).toMatchObject({
      ok: false,
      problems: [{ message: expect.stringContaining('cannot be read') }],
    });
  },
);
