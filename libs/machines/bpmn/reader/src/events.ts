import type { Behaviour, Trigger } from '@pawl/bpmn';
import { messageOf } from '@pawl/kernel';
import { checkTerm, isLiteral, scheduleOf } from '@pawl/model-elements';
import { expressionOf, kindOf, many, one, text, type Element } from '@pawl/model-xml';
import { Extensions } from './extensions.ts';
import type { Reading } from './reading.ts';

const WAITED_FOR = ['timer', 'message', 'signal'];
const HANDLED = [...WAITED_FOR, 'error', 'escalation'];

/** The event definitions that each kind of event may have. */
const TAKES: Readonly<Record<string, readonly string[]>> = {
  startEvent: ['none', ...WAITED_FOR],
  handler: HANDLED,
  boundaryEvent: HANDLED,
  intermediateCatchEvent: [...WAITED_FOR, 'link'],
  intermediateThrowEvent: ['none', 'message', 'signal', 'escalation', 'link'],
  endEvent: ['none', 'message', 'signal', 'escalation', 'error', 'terminate'],
};

export function definitionsOf(event: Element): Element[] {
  return [...many(event, 'eventDefinitions'), ...many(event, 'eventDefinitionRef')];
}

export function typeOf(event: Element): string {
  const [definition] = definitionsOf(event);
  return definition ? kindOf(definition).replace('EventDefinition', '') : 'none';
}

export function readEvent(reading: Reading): Behaviour {
  const { element, kind, file } = reading;
  const [definition = element, another] = definitionsOf(element);
  const type = typeOf(element);
  const isHandler = kind === 'startEvent' && element.$parent?.triggeredByEvent === true;
  const takes = TAKES[isHandler ? 'handler' : kind] ?? [];
  if (another) return reading.refuse('Pawl runs no event with several definitions. Draw one event for each.');
  if (!takes.includes(type)) {
    const what = type === 'none' ? 'an event without a definition' : `its ${kindOf(definition)}`;
    return reading.refuse(`Pawl cannot run ${what} here. It takes: ${takes.join(', ')}.`);
  }
  if (definition !== element) new Extensions(definition, file.findings).close();

  if (type === 'none' || type === 'link') return { kind: 'pass' };
  if (type === 'terminate') return { kind: 'terminate' };
  if (kind === 'endEvent' || kind === 'intermediateThrowEvent') return readThrow(reading, type, definition);
  if (kind === 'startEvent' && !isHandler) return readStart(reading, type, definition);

  reading.outputMapping();
  const trigger = triggerOf(reading, type, definition);
  if (kind === 'intermediateCatchEvent') return { kind: 'catch', trigger };
  const interrupts = element[isHandler ? 'isInterrupting' : 'cancelActivity'] !== false;
  if (type === 'error' && !interrupts) reading.refuse('An error always interrupts.');
  if (isHandler) return { kind: 'catch', trigger, interrupts, opens: element.$parent.id };

  const activity = one(element, 'attachedToRef');
  if (!activity || activity.$parent !== element.$parent || /Event$|Gateway$|Flow$/.test(kindOf(activity))) {
    return reading.refuse('It must be attached to an activity beside it.');
  }
  if (type === 'escalation' && kindOf(activity) !== 'subProcess') {
    reading.refuse('An escalation stays within its process, so only a sub-process can have this boundary.');
  }
  return { kind: 'catch', trigger, interrupts, attachedTo: activity.id };
}

/** Only `process:start` begins a run. */
function readStart(reading: Reading, type: string, definition: Element): Behaviour {
  if (reading.element.$parent?.$type !== 'bpmn:Process')
    return reading.refuse('A sub-process starts with a plain start event.');
  if (type === 'timer') {
    reading.notice('Publishing starts no run. A run that is started waits here for the timer.');
    return { kind: 'catch', trigger: triggerOf(reading, type, definition), interrupts: false };
  }
  reading.notice(`No ${type} starts a run. Start one with process:start, which stands for the ${type}.`);
  return { kind: 'pass' };
}

function readThrow(reading: Reading, type: string, definition: Element): Behaviour {
  if (type === 'message')
    return reading.service() ?? reading.refuse('It needs a taskDefinition that sends the message.');
  const thrown = triggerOf(reading, type, definition);
  if (thrown.type === 'timer' || thrown.type === 'message') return { kind: 'pass' };
  if (thrown.type === 'error' && thrown.code === undefined)
    reading.refuse('It needs an error with an errorCode.');
  return { kind: 'throw', thrown };
}

function triggerOf(reading: Reading, type: string, definition: Element): Trigger {
  if (type === 'message') return awaitedMessage(reading, definition);
  if (type === 'signal') return { type, name: nameOf(reading, type, definition) };
  if (type === 'error' || type === 'escalation') {
    const thrown = one(definition, `${type}Ref`);
    // One that is named and has no code is still that one alone.
    const code = text(thrown, `${type}Code`) ?? thrown?.id;
    if (code !== undefined && !isLiteral(code)) reading.refuse(`Its ${type}Code must be plain text.`);
    return { type, code };
  }
  const [when, another] = ['timeDuration', 'timeDate', 'timeCycle'].flatMap(
    (form) => expressionOf(definition, form) ?? [],
  );
  if (when === undefined || another !== undefined)
    reading.refuse('Its timer needs one of timeDuration, timeDate and timeCycle.');
  return { type: 'timer', when: when === undefined ? '' : reading.term(when, 'timer', checkTimer) };
}

/** The key is on the element that waits, or else on the message. */
export function awaitedMessage(reading: Reading, holder: Element): Trigger {
  const message = one(holder, 'messageRef');
  const shared = message && new Extensions(message, reading.file.findings);
  const ofMessage = shared?.element('subscription', true);
  const subscription = reading.extensions.element('subscription', true) ?? ofMessage;
  shared?.close();
  const key = text(subscription, 'correlationKey');
  if (subscription && key === undefined) reading.refuse('Its subscription needs a correlationKey.');
  return {
    type: 'message',
    name: nameOf(reading, 'message', holder),
    key: key && reading.term(key, 'correlationKey'),
  };
}

function nameOf(reading: Reading, type: string, holder: Element): string {
  const named = one(holder, `${type}Ref`);
  const name = text(named, 'name') ?? named?.id;
  if (name === undefined) reading.refuse(`It names no ${type}. Give it a ${type}Ref.`);
  else if (!isLiteral(name) || name.length > 256)
    reading.refuse(`The name of its ${type} must be plain text of up to 256 characters.`);
  return name ?? '';
}

function checkTimer(term: string): string | undefined {
  if (!isLiteral(term)) return checkTerm(term);
  try {
    scheduleOf(term, 0);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
