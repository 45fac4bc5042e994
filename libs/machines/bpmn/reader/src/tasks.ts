import type { Behaviour } from '@pawl/bpmn';
import { MODEL_REF, parseRef } from '@pawl/calls';
import { isLiteral } from '@pawl/model-elements';
import {
  attributesOf,
  expressionOf,
  EXTENSIONS,
  inLanguage,
  kindOf,
  many,
  one,
  text,
  type Element,
} from '@pawl/model-xml';
import { awaitedMessage } from './events.ts';
import type { Reading } from './reading.ts';

/** A task that names people asks them. One that is only drawn takes no time. */
export function readTask(reading: Reading): Behaviour {
  const { element, extensions } = reading;
  const hasOwners =
    peopleOf(element).length > 0 ||
    extensions.has('candidateGroups') ||
    extensions.has('assignmentDefinition');
  return reading.service() ?? (hasOwners ? readUser(reading) : { kind: 'pass' });
}

/** The roles that put a task to people. A plain `performer` may be a system, and asks nobody. */
export function peopleOf(element: Element): Element[] {
  return many(element, 'resources').filter((role) => /^(potentialOwner|humanPerformer)$/.test(kindOf(role)));
}

export function readService(reading: Reading): Behaviour {
  return (
    reading.service() ?? reading.refuse(`It needs a taskDefinition in the namespace ${EXTENSIONS.bpmn}.`)
  );
}

export function readReceive(reading: Reading): Behaviour {
  if (reading.element.instantiate === true)
    return reading.refuse('No message starts a run. Remove instantiate.');
  reading.outputMapping();
  return { kind: 'catch', trigger: awaitedMessage(reading, reading.element) };
}

export function readScript(reading: Reading): Behaviour {
  const { element, extensions } = reading;
  const format = text(element, 'scriptFormat');
  const script = inLanguage(text(element, 'script') ?? '', format);
  reading.outputMapping();
  const name = extensions.attribute('resultVariable');
  if (name !== undefined) reading.outputs = [...(reading.outputs ?? []), { name }];
  if (isLiteral(script) || !/feel|^cel$/i.test(format ?? 'cel')) {
    return reading.refuse('Its script must be one expression: CEL as ${…}, or FEEL after a leading "=".');
  }
  return { kind: 'script', script: reading.term(script, 'script') };
}

export function readUser(reading: Reading): Behaviour {
  const { element, extensions, file } = reading;
  const assignment = extensions.element('assignmentDefinition', true);
  const groups = [
    ...many(element, 'resources').map((role) => groupOf(reading, role)),
    extensions.attribute('candidateGroups'),
    assignment && attributesOf(assignment, ['candidateGroups'], element, file.findings).candidateGroups,
  ].flatMap((term) => term ?? []);
  const documentation = many(element, 'documentation').flatMap((each) => text(each, 'text') ?? []);
  return {
    kind: 'user',
    groups,
    documentation: documentation.join('\n') || undefined,
    inputs: reading.mapping(),
  };
}

function groupOf(reading: Reading, role: Element): string | undefined {
  const named =
    expressionOf(one(role, 'resourceAssignmentExpression'), 'expression') ??
    text(one(role, 'resourceRef'), 'name');
  if (kindOf(role) !== 'potentialOwner' || named === undefined || /\buser\(/.test(named)) {
    reading.refuse(`A task goes to groups, so its ${kindOf(role)} must be a potentialOwner that names one.`);
  }
  return named && (isLiteral(named) ? named.replace(/\bgroup\(([^()]*)\)/g, '$1') : named);
}

export function readCall(reading: Reading): Behaviour {
  const { element, file } = reading;
  const called = text(element, 'calledElement') ?? '';
  const inputs = reading.mapping();
  if (file.globalTasks.has(called))
    return reading.refuse('It calls a global task, and Pawl calls only processes.');
  if (file.processes.has(called)) return { kind: 'call', called, local: true, inputs };
  if (isLiteral(called) && !parseRef(called, MODEL_REF))
    return reading.refuse('Its calledElement must be the id of a process.');
  return { kind: 'call', called: reading.term(called, 'calledElement'), inputs };
}
