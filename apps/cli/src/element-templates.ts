import { isJsonObject, type Capability, type JsonObject } from '@pawl/kernel';
import { EXTENSIONS } from '@pawl/model-xml';

interface Field {
  readonly name: string;
  readonly schema: JsonObject;
  readonly required: boolean;
}

const SCHEMA = 'https://unpkg.com/@camunda/zeebe-element-templates-json-schema/resources/schema.json';

/** An element template for Camunda's modellers. Pawl knows a task that was made from it by the `pawl.` of its id. */
export function elementTemplate({ name, description, schema }: Capability): JsonObject {
  const output = (label: string, source: string): JsonObject => ({
    label,
    group: 'outputs',
    type: 'String',
    optional: true,
    binding: { type: 'zeebe:output', source },
  });
  const isAgent = fieldsOf(schema).some((field) => field.name === 'agentRef');
  return {
    $schema: SCHEMA,
    id: `pawl.${name.replace(':', '.')}`,
    name,
    description,
    appliesTo: ['bpmn:Task'],
    elementType: { value: 'bpmn:ServiceTask' },
    groups: [
      { id: 'inputs', label: 'Inputs' },
      { id: 'outputs', label: 'Outputs' },
    ],
    properties: [
      { type: 'Hidden', value: name, binding: { type: 'zeebe:taskDefinition', property: 'type' } },
      ...fieldsOf(schema).map(propertyOf),
      output('Variable for the result', '=result'),
      ...(isAgent ? [output('Variable for the text', '=text')] : []),
    ],
  };
}

/** A task to paste into a process or a case, and fill in. */
export function taskSnippet({ name, schema }: Capability, standard: keyof typeof EXTENSIONS): string {
  const tag = standard === 'bpmn' ? 'serviceTask' : 'task';
  const inputs = fieldsOf(schema).map((field) => {
    const input = `<pawl:input name="${escaped(field.name)}" value=""/>`;
    return field.required ? input : `<!-- ${input.replaceAll('--', '-&#45;')} -->`;
  });
  return [
    `<${tag} id="${name.replace(/\W/g, '_')}" name="${escaped(name)}">`,
    '  <extensionElements>',
    `    <pawl:taskDefinition xmlns:pawl="${EXTENSIONS[standard]}" type="${escaped(name)}">`,
    ...[...inputs, '<pawl:output name="result"/>'].map((line) => `      ${line}`),
    '    </pawl:taskDefinition>',
    '  </extensionElements>',
    `</${tag}>`,
  ].join('\n');
}

function propertyOf({ name, schema: { title, description, enum: choices }, required }: Field): JsonObject {
  const isChoice =
    Array.isArray(choices) && choices.every((choice): choice is string => typeof choice === 'string');
  return {
    label: typeof title === 'string' ? title : name,
    description,
    group: 'inputs',
    ...(isChoice
      ? { type: 'Dropdown', choices: choices.map((value) => ({ name: value, value })) }
      : { type: 'String', feel: 'optional' }),
    ...(required ? { constraints: { notEmpty: true } } : { optional: true }),
    binding: { type: 'zeebe:input', name },
  };
}

function fieldsOf({ properties, required }: JsonObject): Field[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    schema: isJsonObject(schema) ? schema : {},
    required: Array.isArray(required) && required.includes(name),
  }));
}

function escaped(text: string): string {
  return text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
