import { cmmn, setUpCase, viewPlan } from '@pawl/cmmn';
import { drive } from '../../../../kernel/src/run.fixture.ts';
import { parseCase } from './index.ts';

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
const attributes = (fields) =>
  Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}="${escaped(String(value))}"`)
    .join('');
const tag = (name, fields, ...inner) => `<${name}${attributes(fields)}>${inner.flat().join('')}</${name}>`;
const condition = (term) => (term === true ? '' : tag('condition', {}, escaped(term)));

export function caseFile(items, { id = 'claim', exit = [], roles = [], ...plan } = {}) {
  const exits = criteria('exitCriterion', 'plan', exit);
  return `<?xml version="1.0" encoding="UTF-8"?>
<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL" xmlns:p="https://kirto.dev/spec/flow/cmmn"
  xmlns:camunda="http://camunda.org/schema/1.0/cmmn" targetNamespace="urn:test">
<case id="${id}">${tag('casePlanModel', { id: 'plan', ...plan }, contents(items), exits.sentries, exits.uses)}
${tag(
  'caseRoles',
  {},
  roles.map((name) => tag('role', { id: `role-${name}`, name })),
)}</case></definitions>`;
}

/** A criterion is written `{ on: ['a.complete'], if: '${x}' }`, or as its one on-part. */
function criteria(kind, owner, list) {
  const all = [list]
    .flat()
    .map((each, index) => ({ id: `${owner}-${kind}${index}`, ...(each.split ? { on: [each] } : each) }));
  const part = (text) =>
    tag('planItemOnPart', { sourceRef: text.split('.')[0] }, tag('standardEvent', {}, text.split('.')[1]));
  return {
    uses: all.map(({ id }) => tag(kind, { id, sentryRef: `${id}-sentry` })),
    sentries: all.map(({ id, on = [], if: term }) =>
      tag('sentry', { id: `${id}-sentry` }, on.map(part), term ? tag('ifPart', {}, condition(term)) : ''),
    ),
  };
}

function contents(items) {
  const optional = items.filter(({ discretionary }) => discretionary);
  return [
    ...items.map(({ use, discretionary, rest }) => `${discretionary ? '' : use}${rest}\n`),
    optional.length > 0
      ? tag(
          'planningTable',
          {},
          optional.map(({ use, rule }) => use + rule),
        )
      : '',
  ];
}

/** A plan item with its definition. With `applicable`, it is a discretionary item. */
export function item(kind, id, options = {}, ...inner) {
  const { entry = [], exit = [], required, repeat, manual, applicable, documentation, ...fields } = options;
  const [entries, exits] = [criteria('entryCriterion', id, entry), criteria('exitCriterion', id, exit)];
  const rules = Object.entries({
    repetitionRule: repeat,
    requiredRule: required,
    manualActivationRule: manual,
  })
    .filter(([, term]) => term)
    .map(([name, term]) => tag(name, {}, condition(term)));
  const use = { id, definitionRef: `${id}-definition`, applicabilityRuleRefs: applicable && `${id}-rule` };
  return {
    discretionary: applicable,
    rule: applicable ? tag('applicabilityRule', { id: `${id}-rule` }, condition(applicable)) : '',
    use: tag(
      applicable ? 'discretionaryItem' : 'planItem',
      use,
      tag('itemControl', {}, rules),
      entries.uses,
      exits.uses,
    ),
    rest: [
      ...entries.sentries,
      ...exits.sentries,
      tag(
        kind,
        { id: `${id}-definition`, ...fields },
        documentation ? tag('documentation', {}, documentation) : '',
        ...inner,
      ),
    ].join(''),
  };
}

export const stage = (id, options, items) => item('stage', id, options, contents(items));
export const todo = (id, options?) => item('task', id, options);
export const event = (id, options?) => item('userEventListener', id, options);
export const milestone = (id, options) => item('milestone', id, options);
export const timer = (id, when, options = {}, ...inner) =>
  item('timerEventListener', id, options, tag('timerExpression', {}, when), ...inner);

export function extension(name, fields, inputs = {}, outputs = {}) {
  return tag(
    'extensionElements',
    {},
    tag(
      `p:${name}`,
      fields,
      Object.entries(inputs).map(([name, value]) => tag('p:input', { name, value })),
      Object.entries(outputs).map(([name, source]) => tag('p:output', { name, source })),
    ),
  );
}

export const call = (id, type, inputs, { outputs, ...options } = {}) =>
  item('task', id, options, extension('taskDefinition', { type }, inputs, outputs));

const SHOP = {
  name: 'shop:do',
  description: '',
  schema: {
    type: 'object',
    properties: { tag: { type: 'string' }, n: { type: 'number' } },
    required: ['tag'],
  },
};

/** Reads a case and drives a run of it. */
export async function openCase(items, { variables, ...options } = {}) {
  const parsed = await parseCase(caseFile(items, options));
  if (!parsed.ok) throw new Error(JSON.stringify(parsed.problems));
  const { setup } = setUpCase(parsed.model, [SHOP]);
  const driven = drive(cmmn, {
    setup,
    start: { type: 'case:start', input: { caseRef: 'claim', variables } },
  });
  let commands = 0;
  const plan = () => viewPlan(driven.run, 0);
  return Object.assign(driven, {
    plan,
    /** The states of each item's instances. */
    states() {
      const states = {};
      for (const { item, state } of plan().items) states[item] = [states[item] ?? [], state].flat().join(' ');
      return states;
    },
    effect: (id) =>
      driven.run.pending.find((effect) =>
        plan().items.some(({ item, instance }) => item === id && effect.id.startsWith(`i${instance}s`)),
      ),
    /** Gives the refusal, if there is one. */
    command(action, item?, { groups, admin, commandId = `c${++commands}`, ...rest } = {}) {
      const events = driven.send({
        type: 'command',
        commandId,
        by: 'ana',
        groups,
        admin,
        command: { action, item, ...rest },
      });
      return events.find(({ type }) => type === 'command.refused')?.data.error;
    },
    ring: ({ id, dueAt }) => driven.send({ type: 'wake', effectId: id, attempt: 1 }, dueAt),
  });
}
