import { EXTENSIONS } from '@pawl/model-xml';

const escape = (text) =>
  String(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

export function tag(name, attributes = {}, ...children) {
  const written = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escape(value)}"`,
  );
  return `<${name}${written.join('')}>${children.join('')}</${name}>\n`;
}

export const ours = (name, attributes, ...children) =>
  tag('extensionElements', {}, tag(`p:${name}`, attributes, ...children));
const formal = (name, body) => tag(name, { 'xsi:type': 'tFormalExpression' }, escape(body));
const mappings = (inputs = {}, outputs = {}) => [
  ...Object.entries(inputs).map(([name, value]) => tag('p:input', { name, value })),
  ...Object.entries(outputs).map(([name, source]) => tag('p:output', { name, source })),
];

export const mapping = (inputs, outputs) => ours('mapping', {}, ...mappings(inputs, outputs));
export const service = (id, type, inputs, outputs, ...rest) =>
  tag('serviceTask', { id }, ours('taskDefinition', { type }, ...mappings(inputs, outputs)), ...rest);
export const script = (id, body, ...rest) =>
  tag('scriptTask', { id }, ...rest, tag('script', {}, escape(body)));
export const user = (id, group, ...rest) =>
  tag(
    'userTask',
    { id },
    ...rest,
    tag('potentialOwner', {}, tag('resourceAssignmentExpression', {}, formal('formalExpression', group))),
  );
export const boundary = (id, attachedToRef, definition, cancelActivity) =>
  tag('boundaryEvent', { id, attachedToRef, cancelActivity }, definition);
export const handler = (id, definition, isInterrupting, ...body) =>
  tag(
    'subProcess',
    { id: `on-${id}`, triggeredByEvent: true },
    tag('startEvent', { id, isInterrupting }, definition),
    ...body,
  );
export const many = (attributes, { sequential, until, count } = {}) =>
  tag(
    'multiInstanceLoopCharacteristics',
    { isSequential: sequential },
    attributes ? ours('loop', attributes) : formal('loopCardinality', count),
    until ? formal('completionCondition', until) : '',
  );

export const timer = (when) =>
  tag('timerEventDefinition', {}, formal(when.startsWith('R') ? 'timeCycle' : 'timeDuration', when));
/** `on('error', 'LATE')`. The model declares whatever is named so. A message is correlated by the variable `key`. */
export const on = (type, name) =>
  tag(`${type}EventDefinition`, { [`${type}Ref`]: name && `${type}.${name}` });

/** `flow('a b c')` joins them in a row. The flow from a to b has the id `a-b`. */
export function flow(row, condition) {
  const ids = row.split(' ');
  const guard = condition === undefined ? '' : formal('conditionExpression', condition);
  return ids
    .slice(1)
    .map((to, index) =>
      tag('sequenceFlow', { id: `${ids[index]}-${to}`, sourceRef: ids[index], targetRef: to }, guard),
    )
    .join('');
}

export function file(...roots) {
  const named = new Set(roots.join('').match(/(?<=Ref=")(error|escalation|signal|message)\.[^"]+/g));
  const declared = [...named].map((id) => {
    const [type, name] = id.split('.');
    if (type === 'message')
      return tag(type, { id, name }, ours('subscription', { correlationKey: '${key}' }));
    return tag(type, { id, [type === 'signal' ? 'name' : `${type}Code`]: name });
  });
  const namespaces = {
    xmlns: 'http://www.omg.org/spec/BPMN/20100524/MODEL',
    'xmlns:xsi': 'http://www.w3.org/2001/XMLSchema-instance',
    'xmlns:c': 'http://camunda.org/schema/1.0/bpmn',
    'xmlns:p': EXTENSIONS.bpmn,
  };
  return tag('definitions', namespaces, ...declared, ...roots);
}

export const model = (id, ...elements) => file(tag('process', { id }, ...elements));
