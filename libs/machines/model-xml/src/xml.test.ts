import { BpmnModdle } from 'bpmn-moddle';
import { expect, test } from 'vitest';
import { EXTENSIONS, readXml, taskDefinitionOf } from './index.ts';

const read = (source) => readXml(source, { model: new BpmnModdle(), rootType: 'bpmn:Definitions' });
const model = (
  extension,
  head = '',
) => `${head}<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:k="${EXTENSIONS.bpmn}" xmlns:kirto="urn:other">
  <process id="p">
    <serviceTask
id="ask"><extensionElements>${extension}</extensionElements></serviceTask>
  </process>
</definitions>`;

async function definitionIn(extension) {
  const { root, findings } = await read(model(extension, '<?xml version="1.0" encoding="ISO-8859-1"?>'));
  return {
    definition: taskDefinitionOf(root.rootElements[0].flowElements[0], findings),
    problems: findings.problems,
  };
}

test('the extension is matched by its URI, whatever the prefix', async () => {
  const body = '<k:input name="prompt">Café &amp; ${n}</k:input><k:output name="answer" source="text"/>';
  const definition = {
    type: 'agent:run',
    inputs: [{ name: 'prompt', value: 'Café & ${n}' }],
    outputs: [{ name: 'answer', source: 'text' }],
  };
  expect(await definitionIn(`<k:taskDefinition type="agent:run">${body}</k:taskDefinition>`)).toEqual({
    definition,
    problems: [],
  });
  expect(
    await definitionIn(
      `<taskDefinition xmlns="${EXTENSIONS.cmmn}" type="agent:run">${body.replaceAll('k:', '')}</taskDefinition>`,
    ),
  ).toEqual({ definition, problems: [] });
  expect((await definitionIn('<kirto:taskDefinition type="agent:run"/>')).definition).toBeUndefined();
});

test.each([
  ['type="mail"', '', 'must be a capability'],
  ['type="a:b" retries="3"', '', 'no attribute "retries"'],
  ['type="a:b"', '<k:inputs/>', 'only input and output'],
  ['type="a:b"', '<k:input name="a" value="=1 +"/>', 'syntax error'],
  ['type="a:b"', '<k:output name="a" source="x..y"/>', 'not a path'],
  ['type="a:b"', '<k:output name="a"/><k:output name="a"/>', 'twice'],
])('a taskDefinition with %s and %j is refused at its task', async (attributes, body, words) => {
  const { problems } = await definitionIn(`<k:taskDefinition ${attributes}>${body}</k:taskDefinition>`);
  expect(problems).toEqual([
    { line: 4, message: expect.stringMatching(new RegExp(`^serviceTask "ask": .*${words}`)) },
  ]);
});

test.each([
  ['DOCTYPE', model('&b;', '<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>')],
  ['deeper than 64', model('<k:a>'.repeat(100_000))],
  ['larger than', model(' '.repeat(2 ** 20))],
  ['cannot be read', model('<k:a>')],
  ['cannot be read', 'Not XML.'],
])('a file is refused with %j', async (words, source) => {
  expect(await read(source)).toMatchObject({
    ok: false,
    problems: [{ message: expect.stringContaining(words) }],
  });
});

test('an element that the reader passes over is a problem, and a comment is none', async () => {
  const { findings } = await read(
    model('<!-- <!DOCTYPE -->').replace('</process>', '<serviceTsk id="x"/></process>'),
  );
  expect(findings.problems).toEqual([{ line: 5, message: expect.stringContaining('serviceTsk') }]);
});
