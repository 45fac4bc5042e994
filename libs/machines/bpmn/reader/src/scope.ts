import type { Behaviour, Node, Process } from '@pawl/bpmn';
import { kindOf, many, one, text, type Element } from '@pawl/model-xml';
import { typeOf } from './events.ts';
import type { File } from './file.ts';
import { readFlows, type Link } from './flows.ts';
import { readLoop } from './loop.ts';
import { checkNode, readBehaviour } from './node.ts';
import { Reading } from './reading.ts';
import { peopleOf } from './tasks.ts';

const DATA = ['dataObject', 'dataObjectReference', 'dataStoreReference'];

/** What lies around a node in its scope. */
interface Around {
  readonly incoming: Link[];
  readonly outgoing: Link[];
  readonly boundaries: string[];
}

export function readProcess(process: Element, file: File): Process {
  const nodes = new Map<string, Node>();
  readNode(process, alone(), file, nodes);
  return { id: process.id ?? '', nodes: Object.fromEntries(nodes) };
}

export function calledIn(scope: Element): string[] {
  return many(scope, 'flowElements').flatMap((each) => text(each, 'calledElement') ?? calledIn(each));
}

function alone(): Around {
  return { incoming: [], outgoing: [], boundaries: [] };
}

function readNode(element: Element, around: Around, file: File, nodes: Map<string, Node>): void {
  const reading = new Reading(element, file);
  const isScope = reading.kind === 'process' || reading.kind === 'subProcess';
  const behaviour = isScope ? readScope(reading, nodes) : readBehaviour(reading);
  // What is inside a transaction, say, may be beyond Pawl too.
  if (!isScope && many(element, 'flowElements').length > 0) readScope(reading, nodes);
  const loop = readLoop(reading);
  checkNode(reading, behaviour, loop);
  reading.extensions.close();

  const { incoming, outgoing, boundaries } = around;
  if (element.triggeredByEvent && (loop ?? boundaries.length > 0))
    reading.refuse('An event sub-process has no loop and no boundary.');
  if (behaviour.kind === 'race' && outgoing.length === 0) reading.refuse('It needs events to wait for.');
  if (one(element, 'default') && !outgoing.some(({ isDefault }) => isDefault))
    reading.refuse('Its default must be one of its own outgoing flows.');
  if (behaviour.kind === 'exclusive') checkChoice(reading, outgoing);

  const id = element.id ?? '';
  nodes.set(id, {
    id,
    name: text(element, 'name')?.replace(/\s+/g, ' '),
    ...behaviour,
    incoming: incoming.map((flow) => ({ id: flow.id, from: flow.from })),
    outgoing: outgoing.map(({ from: _, ...flow }) => flow),
    boundaries: boundaries.length > 0 ? boundaries : undefined,
    loop,
    outputs: reading.outputs,
  });
}

/** The first flow without a condition is always open, so the gateway never gets to a later one or to its default. */
function checkChoice(reading: Reading, outgoing: readonly Link[]): void {
  const index = outgoing.findIndex(({ condition, isDefault }) => condition === undefined && !isDefault);
  const open = outgoing[index];
  const hidden = outgoing.filter(({ isDefault }, at) => at > index || isDefault);
  if (!open || hidden[0] === undefined) return;
  const isBesidePeople = many(reading.element.$parent, 'flowElements').some(
    (each) => kindOf(each) === 'userTask' || peopleOf(each).length > 0,
  );
  if (isBesidePeople || hidden.some(({ condition, isDefault }) => isDefault ?? condition !== undefined)) {
    reading.refuse(
      `Its flow ${open.id} has no condition, so ${hidden[0].id} would never be taken. Give it one, or make it the default.`,
    );
  } else reading.notice('Several of its flows have no condition, and only the first is ever taken.');
}

function readScope(reading: Reading, nodes: Map<string, Node>): Behaviour {
  const { element, file } = reading;
  const inside = many(element, 'flowElements').filter((each) => !DATA.includes(kindOf(each)));
  const members = inside.filter((each) => kindOf(each) !== 'sequenceFlow');
  const around = new Map(members.map(({ id }) => [id, alone()]));
  for (const flow of readFlows(
    inside.filter((each) => kindOf(each) === 'sequenceFlow'),
    members,
    file.findings,
  )) {
    around.get(flow.from)?.outgoing.push(flow);
    around.get(flow.to)?.incoming.push(flow);
  }
  for (const member of members.filter(({ attachedToRef }) => attachedToRef)) {
    const activity = around.get(one(member, 'attachedToRef')?.id);
    activity?.boundaries.push(member.id ?? '');
    if (
      activity?.incoming.some(({ from }) =>
        members.some((each) => each.id === from && kindOf(each) === 'eventBasedGateway'),
      )
    ) {
      file.findings.refuse(member, 'A receive task after an event-based gateway has no boundary.');
    }
  }
  for (const member of members) readNode(member, around.get(member.id) ?? alone(), file, nodes);

  const unreached = members.filter(
    (each) =>
      around.get(each.id)?.incoming.length === 0 &&
      !/^(start|boundary)Event$/.test(kindOf(each)) &&
      !each.triggeredByEvent &&
      !each.isForCompensation &&
      !(kindOf(each) === 'intermediateCatchEvent' && typeOf(each) === 'link'),
  );
  const handlers = members.filter(({ triggeredByEvent }) => triggeredByEvent).flatMap(startEventsOf);
  return {
    kind: 'scope',
    starts: startsOf(reading, unreached).map(({ id = '' }) => id),
    handlers: handlers.map(({ id = '' }) => id),
    isHandler: element.triggeredByEvent ? true : undefined,
  };
}

function startEventsOf(scope: Element): Element[] {
  return many(scope, 'flowElements').filter((each) => kindOf(each) === 'startEvent');
}

/** Without a start event, everything that no flow leads to begins at once. */
function startsOf(reading: Reading, unreached: readonly Element[]): readonly Element[] {
  const { element, file } = reading;
  const events = startEventsOf(element);
  if (element.triggeredByEvent && events.length !== 1)
    reading.refuse('An event sub-process needs exactly one start event.');
  if (events.length === 0) return unreached;

  const plain = events.filter((event) => typeOf(event) === 'none');
  const [start, another] = plain.length > 0 ? plain : events;
  if (another && !element.triggeredByEvent)
    reading.refuse('It has several start events. Make exactly one of them plain: a run begins there.');
  for (const idle of [...events.filter((event) => event !== start), ...unreached]) {
    file.findings.notice(idle, 'No run ever gets here.');
  }
  return start ? [start] : [];
}
