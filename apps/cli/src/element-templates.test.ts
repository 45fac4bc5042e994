import { parseProcesses } from '@pawl/definitions';
import { expect, test } from 'vitest';
import { model, tag } from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import { elementTemplate, taskSnippet } from './element-templates.ts';

const TOOL = {
  name: 'stock:reserve',
  description: 'Reserves.',
  schema: {
    properties: { 'sku"<': { type: 'string' }, 'how--fast': { enum: ['post', 'van'] } },
    required: ['sku"<'],
  },
};
const taskIn = async (xml) => Object.values((await parseProcesses(model('p', xml))).processes[0].nodes)[0];

test.each(['bpmn', 'cmmn'])(
  'a snippet in the namespace of %s is a task with the required inputs',
  async (standard) => {
    expect((await taskIn(taskSnippet(TOOL, standard))).definition).toMatchObject({
      type: 'stock:reserve',
      inputs: [{ name: 'sku"<', value: '' }],
    });
  },
);

test("a task with an element template's bindings calls the tool", async () => {
  const { id, properties } = elementTemplate(TOOL);
  const [type, sku, speed, result] = properties;
  expect([sku.constraints, speed.choices.map(({ value }) => value)]).toEqual([
    { notEmpty: true },
    ['post', 'van'],
  ]);
  const mappings =
    tag('zeebe:input', { target: sku.binding.name, source: '=item' }) +
    tag('zeebe:output', { target: 'got', source: result.binding.source });
  const task = tag(
    'serviceTask',
    { id: 't', 'xmlns:zeebe': 'http://camunda.org/schema/zeebe/1.0', 'zeebe:modelerTemplate': id },
    tag(
      'extensionElements',
      {},
      tag(type.binding.type, { type: type.value }),
      tag('zeebe:ioMapping', {}, mappings),
    ),
  );
  expect(await taskIn(task)).toMatchObject({
    definition: { type: 'stock:reserve', inputs: [{ name: 'sku"<', value: '=item' }] },
    outputs: [{ name: 'got', source: '=result' }],
  });
});
