import type { Behaviour, Loop } from '@pawl/bpmn';
import { own } from '@pawl/kernel';
import { checkGroup } from '@pawl/model-elements';
import { many } from '@pawl/model-xml';
import { readEvent } from './events.ts';
import type { Reading } from './reading.ts';
import { peopleOf, readCall, readReceive, readScript, readService, readTask, readUser } from './tasks.ts';

/** Every kind of flow node that Pawl runs, but for the sub-process. docs/bpmn.md has the same table. */
const READERS: Readonly<Record<string, (reading: Reading) => Behaviour>> = {
  task: readTask,
  manualTask: readTask,
  serviceTask: readService,
  sendTask: readService,
  businessRuleTask: readService,
  receiveTask: readReceive,
  scriptTask: readScript,
  userTask: readUser,
  callActivity: readCall,
  exclusiveGateway: () => ({ kind: 'exclusive' }),
  parallelGateway: () => ({ kind: 'parallel' }),
  inclusiveGateway: () => ({ kind: 'inclusive' }),
  eventBasedGateway: (reading) =>
    reading.element.instantiate === true || reading.element.eventGatewayType === 'Parallel'
      ? reading.refuse('No event starts a run. Remove instantiate and eventGatewayType.')
      : { kind: 'race' },
  startEvent: readEvent,
  endEvent: readEvent,
  boundaryEvent: readEvent,
  intermediateCatchEvent: readEvent,
  intermediateThrowEvent: readEvent,
};

export function readBehaviour(reading: Reading): Behaviour {
  return own(READERS, reading.kind)?.(reading) ?? reading.refuse('Pawl cannot run this kind of element.');
}

/** What any node may say that would change how it runs. */
export function checkNode(reading: Reading, behaviour: Behaviour, loop: Loop | undefined): void {
  const { element } = reading;
  if (element.id === undefined) reading.refuse('It needs an id.');
  if (element.isForCompensation === true) reading.refuse('Pawl runs no compensation.');
  if ((element.startQuantity ?? 1) !== 1 || (element.completionQuantity ?? 1) !== 1) {
    reading.refuse('Its startQuantity and completionQuantity must be 1.');
  }
  if (many(element, 'correlationSubscriptions').length > 0) {
    reading.refuse(
      'Pawl reads no correlationSubscription. Give each message a subscription with a correlationKey.',
    );
  }
  if (behaviour.kind === 'user') {
    // An instance's item is as trusted as the list that it comes from.
    const trusted = loop?.item !== undefined && checkGroup(loop.over) === undefined ? [loop.item] : [];
    for (const group of behaviour.groups)
      reading.term(group, 'candidate group', (term) => checkGroup(term, trusted));
  } else if (peopleOf(element).length > 0) {
    reading.refuse('It names people, and would not ask them. Put a user task before it.');
  } else if (many(element, 'resources').length > 0) {
    reading.notice('Only a user task goes to people, so its resources are not asked.');
  }
  const associations = [
    ...many(element, 'dataInputAssociations'),
    ...many(element, 'dataOutputAssociations'),
  ];
  if (associations.some((each) => each.transformation !== undefined || many(each, 'assignment').length > 0)) {
    reading.refuse('Pawl runs no assignment or transformation of a data association. Use input and output.');
  } else if (associations.length > 0)
    reading.notice('Its data associations move nothing: data is in the variables.');
}
