import type { Flow } from '@pawl/bpmn';
import { checkCondition } from '@pawl/model-elements';
import { conditionOf, expressionOf, kindOf, one, text, type Element, type Findings } from '@pawl/model-xml';
import { definitionsOf, typeOf } from './events.ts';
import { Extensions } from './extensions.ts';
import { checked } from './file.ts';

export type Link = Flow & { readonly from: string };

/** The sequence flows of one scope, and the jumps between its link events. */
export function readFlows(flows: readonly Element[], nodes: readonly Element[], findings: Findings): Link[] {
  const known = new Set(nodes);
  const drawn = flows.flatMap((flow) => {
    const [source, target] = [one(flow, 'sourceRef'), one(flow, 'targetRef')];
    if (source && target && known.has(source) && known.has(target))
      return readFlow(flow, source, target, findings);
    findings.refuse(flow, 'It must join two elements of its own process or sub-process.');
    return [];
  });
  return [...drawn, ...jumps(nodes, findings)];
}

function readFlow(flow: Element, source: Element, target: Element, findings: Findings): Link {
  const [from, to] = [kindOf(source), kindOf(target)];
  const isDefault = one(source, 'default') === flow;
  const condition = isDefault
    ? expressionOf(flow, 'conditionExpression')
    : conditionOf(flow, 'conditionExpression', findings);
  new Extensions(flow, findings).close();

  if (flow.id === undefined) findings.refuse(flow, 'It needs an id.');
  if (from === 'endEvent' || source.triggeredByEvent)
    findings.refuse(flow, `No flow may leave the ${from} ${source.id ?? ''}.`);
  if (to === 'startEvent' || to === 'boundaryEvent' || target.triggeredByEvent) {
    findings.refuse(flow, `No flow may enter the ${to} ${target.id ?? ''}.`);
  }
  if (condition !== undefined && (from === 'parallelGateway' || from === 'eventBasedGateway')) {
    findings.refuse(flow, `A flow out of this ${from} can have no condition.`);
  }
  if (condition !== undefined && isDefault)
    findings.notice(flow, 'It is a default flow, so its condition does not count.');
  const isWait =
    to === 'receiveTask'
      ? !target.loopCharacteristics
      : to === 'intermediateCatchEvent' && typeOf(target) !== 'link';
  if (from === 'eventBasedGateway' && !isWait) {
    findings.refuse(
      flow,
      'After an event-based gateway comes a timer, message or signal event, or a single receive task.',
    );
  }

  const link = { id: flow.id ?? '', from: source.id ?? '', to: target.id ?? '' };
  if (isDefault) return { ...link, isDefault };
  return { ...link, condition: condition && checked(condition, checkCondition, 'condition', flow, findings) };
}

function jumps(nodes: readonly Element[], findings: Findings): Link[] {
  const links = (kind: string): Element[] =>
    nodes.filter((node) => kindOf(node) === kind && typeOf(node) === 'link');
  const nameOf = (event: Element): string | undefined => text(definitionsOf(event)[0], 'name') ?? event.name;
  const targets = new Map<string | undefined, Element>();
  for (const event of links('intermediateCatchEvent')) {
    if (targets.has(nameOf(event))) findings.refuse(event, 'Another event catches the same link.');
    targets.set(nameOf(event), event);
  }
  return links('intermediateThrowEvent').flatMap((event) => {
    const to = targets.get(nameOf(event))?.id;
    if (to === undefined) findings.refuse(event, 'No event beside it catches its link.');
    return to === undefined ? [] : { id: event.id ?? '', from: event.id ?? '', to };
  });
}
