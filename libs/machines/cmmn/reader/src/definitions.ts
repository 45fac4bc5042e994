import type { Definition, Mappings } from '@pawl/cmmn';
import { messageOf } from '@pawl/kernel';
import { checkGroup, isLiteral, scheduleOf } from '@pawl/model-elements';
import {
  expressionOf,
  extensionsOf,
  isOurs,
  kindOf,
  many,
  mappingsIn,
  one,
  taskDefinitionOf,
  text,
  type Element,
} from '@pawl/model-xml';
import type { Reading } from './reading.ts';
import { candidateGroupsOf } from './unsupported.ts';

type Reader = (element: Element, reading: Reading) => Definition;

/** The definitions that can run, by their tags. */
export const DEFINITIONS: Readonly<Record<string, Reader>> = {
  stage: (element) => ({
    kind: 'stage',
    definition: element.id ?? '',
    autoComplete: element.autoComplete === true,
    children: many(element, 'planItems').map(({ id = '' }) => id),
    discretionary: discretionaryIn(element).map(({ id = '' }) => id),
  }),
  task(element, reading) {
    const call = taskDefinitionOf(element, reading.findings);
    return { kind: 'task', type: call?.type, ...work(element, reading, call) };
  },
  humanTask(element, reading) {
    const candidates = candidateGroupsOf(element);
    if (element.isBlocking === false)
      reading.findings.notice(element, 'It is not blocking, so it completes at once and asks nobody.');
    return {
      kind: 'humanTask',
      groups: [
        ...reading.groups(element, 'performerRef'),
        ...(candidates === undefined ? [] : [candidates]),
      ].map((term) => reading.term(element, 'group', term, checkGroup)),
      discretionary: discretionaryIn(element).map(({ id = '' }) => id),
      ...work(element, reading),
    };
  },
  processTask: (element, reading) => ({
    kind: 'processTask',
    ref: refOf(element, 'processRef', reading),
    ...work(element, reading),
  }),
  caseTask: (element, reading) => ({
    kind: 'caseTask',
    ref: refOf(element, 'caseRef', reading),
    ...work(element, reading),
  }),
  milestone(element, reading) {
    const { inputs, outputs } = work(element, reading);
    if (inputs.length > 0 || outputs.some(({ source = '' }) => isLiteral(source))) {
      reading.findings.refuse(element, 'Its mapping takes only outputs, whose sources are expressions.');
    }
    return { kind: 'milestone', outputs };
  },
  userEventListener: () => ({ kind: 'userEventListener' }),
  timerEventListener(element, reading) {
    const timer = reading.term(element, 'timerExpression', expressionOf(element, 'timerExpression') ?? '');
    try {
      if (isLiteral(timer)) scheduleOf(timer, 0);
    } catch (error) {
      reading.findings.refuse(element, `Its timerExpression is faulty. ${messageOf(error)}`);
    }
    return { kind: 'timerEventListener', timer };
  },
};

/** The discretionary items of an element's planning table, and of the tables inside that. */
export function discretionaryIn(element: Element): Element[] {
  const within = (table: Element | undefined): Element[] =>
    many(table, 'tableItems').flatMap((item) => (kindOf(item) === 'planningTable' ? within(item) : item));
  return within(one(element, 'planningTable'));
}

function work(element: Element, { findings }: Reading, call?: Mappings): Mappings & { blocking: boolean } {
  const [mapping, another] = extensionsOf(element).filter(
    (each) => isOurs(each) && kindOf(each) === 'mapping',
  );
  if (another) findings.refuse(element, 'It has more than one mapping.');
  const { inputs = [], outputs = [] } = call ?? (mapping && mappingsIn(mapping, element, findings)) ?? {};
  const blocking = element.isBlocking !== false;
  if (!blocking && outputs.length > 0)
    findings.refuse(element, 'It is not blocking, so it can have no outputs.');
  return { inputs, outputs, blocking };
}

function refOf(element: Element, property: string, reading: Reading): string {
  const named = text(element, property);
  // The attribute is a qualified name, and may point to a declaration in the file.
  const local = named && isLiteral(named) ? named.replace(/^.*:/, '') : named;
  const declared = many(rootOf(element), 'processes').find(({ id }) => id === local);
  const ref =
    text(declared, 'externalRef')?.replace(/^.*:/, '') ??
    local ??
    expressionOf(element, `${property}Expression`);
  if (named !== undefined && expressionOf(element, `${property}Expression`) !== undefined)
    reading.findings.refuse(element, `It has both a ${property} and a ${property}Expression. Keep one.`);
  if (ref === undefined) reading.findings.refuse(element, `It needs a ${property}.`);
  return reading.term(element, property, ref ?? '');
}

function rootOf(element: Element): Element {
  return element.$parent ? rootOf(element.$parent) : element;
}
