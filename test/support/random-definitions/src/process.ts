import { allOf, type Cast, type Plot } from './plot.ts';
import { mapping, ours, tag, variableOf, type Attributes } from './xml.ts';

/** A part of a process with one way in, and the elements that lead on from it. */
interface Piece {
  readonly first: string;
  readonly lasts: readonly string[];
  readonly xml: string;
}

const NAMESPACES = {
  xmlns: 'http://www.omg.org/spec/BPMN/20100524/MODEL',
  'xmlns:p': 'https://kirto.dev/spec/flow/bpmn',
};

/** The plot as a BPMN file, whose processes have the names of their plots. Each ends with its trail in `result`. */
export function processOf(plot: Plot, cast: Cast): string {
  const processes = allOf(plot)
    .filter((each) => each === plot || each.kind === 'spawned')
    .map((each) => tag('process', { id: each.name }, body(each, cast, 'result')));
  return tag('definitions', NAMESPACES, tag('signal', { id: 'bell' }), ...processes);
}

function body(plot: Plot, cast: Cast, into: string): string {
  const parts = 'parts' in plot ? plot.parts : [plot];
  return row([...parts.map((part) => pieceOf(part, cast)), gather(plot, parts, into)]).xml;
}

function pieceOf(plot: Plot, cast: Cast): Piece {
  const { name } = plot;
  const [id, into] = [`do.${name}`, variableOf(plot)];
  switch (plot.kind) {
    case 'call':
      return fallible(id, plot.tool, { [cast.argument]: name }, into);
    case 'agent':
      return fallible(
        id,
        'agent:run',
        { agentRef: cast.agentRef, prompt: cast.promptOf(name) },
        into,
        'text',
      );
    case 'ask':
      return single('userTask', { id, name }, mapping(into));
    case 'each':
    case 'loop': {
      const call = fallible(`${id}.call`, plot.tool, { [cast.argument]: '${item}' }, 'out');
      const loop = ours('loop', {
        collection: `=${JSON.stringify(plot.calls)}`,
        item: 'item',
        result: '${out}',
        into,
      });
      const many = tag(
        'multiInstanceLoopCharacteristics',
        { isSequential: String(plot.kind === 'loop') },
        loop,
      );
      return single('subProcess', { id }, many, row(plot.kind === 'loop' ? [call, rest(id)] : [call]).xml);
    }
    case 'together': {
      const kind = name.endsWith('0') ? 'parallelGateway' : 'inclusiveGateway';
      const branches = plot.parts.map((part) =>
        row([pieceOf(part, cast), single('task', { id: `merge.${part.name}` })]),
      );
      return row([
        fan(single(kind, { id }), branches),
        single(kind, { id: `${id}.join` }),
        gather(plot, plot.parts, into),
      ]);
    }
    case 'row':
    case 'nested':
      return single('subProcess', { id }, body(plot, cast, into));
    case 'spawned':
      return single('callActivity', { id, calledElement: name }, mapping(into, 'result'));
  }
}

/** A leaf that fails leaves its error's code. */
function fallible(id: string, type: string, inputs: Attributes, into: string, source?: string): Piece {
  const given = Object.entries(inputs).map(([name, value]) => tag('p:input', { name, value }));
  const task = tag(
    'serviceTask',
    { id },
    ours('taskDefinition', { type }, ...given, tag('p:output', { name: into, source })),
  );
  const caught = tag(
    'boundaryEvent',
    { id: `${id}.error`, attachedToRef: id },
    mapping(into, 'code'),
    tag('errorEventDefinition'),
  );
  return { first: id, lasts: [id, `${id}.error`], xml: task + caught };
}

/** Waits for the bell, or else for a while. */
function rest(id: string): Piece {
  return fan(single('eventBasedGateway', { id: `${id}.rest` }), [
    single(
      'intermediateCatchEvent',
      { id: `${id}.rung` },
      tag('signalEventDefinition', { signalRef: 'bell' }),
    ),
    single(
      'intermediateCatchEvent',
      { id: `${id}.rested` },
      tag('timerEventDefinition', {}, tag('timeDuration', {}, 'PT0.7S')),
    ),
  ]);
}

function gather({ name }: Plot, parts: readonly Plot[], into: string): Piece {
  const script = tag('script', {}, `=[${parts.map(variableOf).join(', ')}]`);
  return single('scriptTask', { id: `gather.${name}` }, mapping(into), script);
}

function row(pieces: readonly Piece[]): Piece {
  return pieces.reduce((before, piece) => fan(before, [piece]));
}

function fan({ first, lasts, xml }: Piece, branches: readonly Piece[]): Piece {
  const flows = branches.flatMap(({ first: targetRef }) =>
    lasts.map((sourceRef) => tag('sequenceFlow', { id: `${sourceRef}--${targetRef}`, sourceRef, targetRef })),
  );
  return {
    first,
    lasts: branches.flatMap((branch) => branch.lasts),
    xml: [xml, ...branches.map((branch) => branch.xml), ...flows].join(''),
  };
}

function single(kind: string, attributes: Attributes & { id: string }, ...children: string[]): Piece {
  return { first: attributes.id, lasts: [attributes.id], xml: tag(kind, attributes, ...children) };
}
