// One chain in three notations. Its first step digests `data`, each later one the last digest, and all write `last`.
const indexes = (steps) => Array.from({ length: steps }, (_, index) => index);
const sourceOf = (index) => (index === 0 ? 'data' : 'last');

export function workflow(name, steps) {
  const step = (index) => ({
    kind: 'tool',
    server: 'wide',
    tool: 'digest',
    args: { value: index === 0 ? { $from: 'data' } : { $from: 'last', pointer: '/digest' } },
    writes: 'last',
    edges: { ok: `s${index + 1}` },
  });
  const nodes = Object.fromEntries(indexes(steps).map((index) => [`s${index}`, step(index)]));
  nodes[`s${steps}`] = { kind: 'halt', status: 'completed', result_from: 'last' };
  return { file: `${name}.json`, source: JSON.stringify({ start: 's0', nodes }) };
}

const callOf = (index) => `<extensionElements><pawl:taskDefinition type="wide:digest">
  <pawl:input name="value" value="\${${sourceOf(index)}}" /><pawl:output name="last" source="digest" />
</pawl:taskDefinition></extensionElements>`;

export function process(name, steps) {
  const flow = (from, to) => `<sequenceFlow id="to-${to}" sourceRef="${from}" targetRef="${to}" />`;
  const step = (index) =>
    `<serviceTask id="s${index}">${callOf(index)}</serviceTask>${flow(`s${index}`, `s${index + 1}`)}`;
  const source = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"
    xmlns:pawl="https://kirto.dev/spec/flow/bpmn" targetNamespace="urn:pawl:bench">
    <process id="${name}" isExecutable="true">
      <startEvent id="start" />${flow('start', 's0')}${indexes(steps).map(step).join('')}<endEvent id="s${steps}" />
    </process>
  </definitions>`;
  return { file: `${name}.bpmn`, source };
}

export function casePlan(name, steps) {
  const entry = (index) => (index === 0 ? '' : `<entryCriterion sentryRef="after-${index - 1}" />`);
  const item = (index) => `<planItem id="s${index}" definitionRef="task-${index}">${entry(index)}</planItem>`;
  const sentry = (index) => `<sentry id="after-${index}">
    <planItemOnPart sourceRef="s${index}"><standardEvent>complete</standardEvent></planItemOnPart></sentry>`;
  const task = (index) => `<task id="task-${index}">${callOf(index)}</task>`;
  const parts = [...indexes(steps).map(item), ...indexes(steps - 1).map(sentry), ...indexes(steps).map(task)];
  const source = `<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL"
    xmlns:pawl="https://kirto.dev/spec/flow/cmmn" targetNamespace="urn:pawl:bench">
    <case id="${name}"><casePlanModel id="plan" autoComplete="true">${parts.join('')}</casePlanModel></case>
  </definitions>`;
  return { file: `${name}.cmmn`, source };
}
