import { own } from '@pawl/kernel';
import { reservedAmong, termsOf, type Term } from '@pawl/model-elements';
import type { Node, Process } from './process.ts';
import { signalUri } from './uris.ts';

/** What keeps a starter or a sender from standing in for a person. It is worked out from the model. */
export interface Safeguards {
  /** The variables that only a user task may decide. */
  readonly reserved: readonly string[];
  /** The URIs of signals that the process throws itself, perhaps after an approval. Nobody else can send them. */
  readonly privateSignals: readonly string[];
}

export function safeguardsOf(process: Process): Safeguards {
  const nodes = Object.values(process.nodes);
  const inputs = nodes.flatMap((node) => termsOf({ inputs: inputsOf(node) }));
  const reserved = nodes.flatMap((node) =>
    node.kind === 'user' && node.outputs
      ? reservedAmong(
          node.outputs.map(({ name }) => name),
          conditionsOf(reachedWithout(process, node)),
          inputs,
        )
      : [],
  );
  const mayAskPeople = nodes.some(({ kind }) => kind === 'user' || kind === 'call');
  const privateSignals = nodes.flatMap((node) =>
    mayAskPeople && node.kind === 'throw' && node.thrown.type === 'signal' ? signalUri(node.thrown.name) : [],
  );
  return { reserved, privateSignals };
}

export function conditionsOf(nodes: readonly Node[]): Term[] {
  return nodes.flatMap(({ outgoing, loop }) =>
    [...outgoing.map(({ condition }) => condition), loop?.until].flatMap((term) => term ?? []),
  );
}

/** Every term from which a node works out its variables. */
export function termsReadBy(node: Node): Term[] {
  return [
    ...termsOf({ inputs: inputsOf(node), outputs: node.outputs }),
    ...(node.kind === 'script' ? [node.script] : []),
  ];
}

function inputsOf(node: Node): readonly { readonly value?: Term }[] | undefined {
  if (node.kind === 'service') return node.definition.inputs;
  return 'inputs' in node ? node.inputs : undefined;
}

/** The nodes that a token reaches by the task's boundary events, and so without its answer. */
function reachedWithout({ nodes }: Process, task: Node): Node[] {
  const ids = new Set(task.boundaries);
  for (const id of ids) for (const { to } of own(nodes, id)?.outgoing ?? []) if (to !== task.id) ids.add(to);
  return [...ids].flatMap((id) => own(nodes, id) ?? []);
}
