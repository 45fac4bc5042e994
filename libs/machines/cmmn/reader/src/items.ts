import { occurs, type Item, type Use } from '@pawl/cmmn';
import { LIMITS, own } from '@pawl/kernel';
import { kindOf, many, one, text, type Element } from '@pawl/model-xml';
import { DEFINITIONS, discretionaryIn } from './definitions.ts';
import type { Reading } from './reading.ts';
import { readCriteria, readOnPart } from './sentries.ts';

/** The case plan model, and every item that can come to be in it. */
export function readItems(plan: Element, reading: Reading): Item[] {
  const { findings } = reading;
  const items = new Map<Element, Item>();
  const visited = new Set<Element>();

  const visit = (use: Element, definition: Element | undefined, around: readonly Element[]): void => {
    const read = definition && own(DEFINITIONS, kindOf(definition));
    if (use.id === undefined) findings.refuse(use, 'It needs an id.');
    if (!definition || !read) {
      findings.refuse(
        use,
        definition
          ? `It stands for a ${kindOf(definition)}, which Pawl cannot run.`
          : 'It needs a definitionRef.',
      );
      return;
    }
    const item = { ...readUse(use, definition, reading), ...read(definition, reading) };
    items.set(use, item);
    checkItem(use, item, reading);
    if (around.includes(definition)) findings.refuse(use, `It puts ${definition.id ?? ''} inside itself.`);
    else if (around.length >= LIMITS.nesting)
      findings.refuse(use, `Stages nest deeper than ${LIMITS.nesting} levels.`);
    if (visited.has(definition) || around.length >= LIMITS.nesting) return;
    visited.add(definition);
    for (const inner of [...many(definition, 'planItems'), ...discretionaryIn(definition)]) {
      visit(inner, one(inner, 'definitionRef'), [...around, definition]);
    }
  };
  visit(plan, plan, []);
  return [...items.values()];
}

function readUse(use: Element, definition: Element, reading: Reading): Use {
  const rule = (name: string): string | undefined => {
    const element = one(one(use, 'itemControl'), name) ?? one(one(definition, 'defaultControl'), name);
    return element && reading.condition(element);
  };
  const trigger = one(definition, 'timerStart');
  const tables = tablesAround(use);
  const ownExit = use === definition ? [] : readCriteria(definition, 'exitCriteria', reading);
  return {
    id: use.id ?? '',
    name: text(use, 'name') ?? text(definition, 'name'),
    documentation: documentationOf(use) ?? documentationOf(definition),
    entry: [
      ...readCriteria(use, 'entryCriteria', reading),
      ...(trigger && kindOf(trigger) === 'planItemStartTrigger'
        ? [{ id: 'timerStart', on: [readOnPart(trigger, reading)] }]
        : []),
    ],
    exit: [...readCriteria(use, 'exitCriteria', reading), ...ownExit],
    required: rule('requiredRule'),
    repetition: rule('repetitionRule'),
    manualActivation: rule('manualActivationRule'),
    applicability:
      tables.length > 0
        ? tables.flatMap((each) => many(each, 'applicabilityRuleRefs')).map((each) => reading.condition(each))
        : undefined,
    roles: rolesOf(use, [...tables, definition], reading),
  };
}

/** An item, its tables and its definition may each name roles. Only those that all of them allow may act. */
function rolesOf(use: Element, limits: readonly Element[], reading: Reading): string[] {
  const [first = [], ...others] = limits
    .map((each) => reading.groups(each, 'authorizedRoleRefs'))
    .filter((roles) => roles.length > 0);
  const roles = first.filter((role) => others.every((allowed) => allowed.includes(role)));
  if (roles.length === 0 && first.length > 0)
    reading.findings.refuse(
      use,
      'Its authorizedRoleRefs, and those of its tables and its definition, have no role in common.',
    );
  return roles;
}

function checkItem(use: Element, item: Item, { findings }: Reading): void {
  if (item.kind.endsWith('Listener') && many(use, 'entryCriteria').length > 0) {
    findings.refuse(use, 'An event listener can have no entry criterion. Put it in a stage that has one.');
  }
  if (occurs(item) && item.manualActivation !== undefined)
    findings.refuse(use, `A ${item.kind} can have no manualActivationRule.`);
  const isStartedByHand = item.manualActivation !== undefined || item.applicability !== undefined;
  for (const { name, value } of 'inputs' in item && !isStartedByHand ? item.inputs : []) {
    if (value !== undefined) continue;
    findings.refuse(
      use,
      `Its input ${JSON.stringify(name)} needs a value, since no person or agent starts it and could give one.`,
    );
  }
}

/** A discretionary item and the planning tables that it is in, innermost first. */
function tablesAround(element: Element | undefined): Element[] {
  const listed = element && ['discretionaryItem', 'planningTable'].includes(kindOf(element));
  return listed ? [element, ...tablesAround(element.$parent)] : [];
}

function documentationOf(element: Element): string | undefined {
  return (
    many(element, 'documentation')
      .flatMap((each) => text(each, 'text') ?? [])
      .join('\n') || undefined
  );
}
