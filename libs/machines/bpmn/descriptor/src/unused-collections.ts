import { collectionsOf, mayName, outputsMayName, type Node, type NodeOf, type Process } from '@pawl/bpmn';
import type { Catalogue } from '@pawl/descriptor';
import { isLiteral } from '@pawl/model-elements';
import { processReader } from './reader.ts';

/** A process, with the other processes of its file. */
interface Located {
  readonly process: Process;
  readonly file: readonly Process[];
}

/**
 * For each call activity without inputs, the collections of the caller's loops that it need not pass on. A child
 * resolves its ref at its parent's revision, so the processes that are read here are the ones that will run.
 */
export async function findUnusedCollections(
  { process, file }: Located,
  catalogue: Catalogue,
): Promise<Record<string, string[]>> {
  const collections = collectionsOf(process);
  const unused = new Map<string, string[]>();
  for (const call of collections.length > 0 ? callsOf(process) : []) {
    const nodes = call.inputs ? undefined : await nodesReachedBy(call, file, catalogue);
    if (!nodes) continue;
    const isNamed = (name: string): boolean =>
      outputsMayName(call, name) || nodes.some((node) => mayName(node, name));
    unused.set(
      call.id,
      collections.filter((name) => !isNamed(name)),
    );
  }
  return Object.fromEntries(unused);
}

/** The nodes of the called process and of all that it calls. Nothing, if one of those is not known yet. */
async function nodesReachedBy(
  first: NodeOf<'call'>,
  firstFile: readonly Process[],
  catalogue: Catalogue,
): Promise<Node[] | undefined> {
  const reached = new Set<Process>();
  const calls = [{ call: first, file: firstFile }];
  for (const { call, file } of calls) {
    const called = await locate(call, file, catalogue);
    if (!called) return undefined;
    if (reached.has(called.process)) continue;
    reached.add(called.process);
    calls.push(...callsOf(called.process).map((each) => ({ call: each, file: called.file })));
  }
  return [...reached].flatMap(({ nodes }) => Object.values(nodes));
}

async function locate(
  { called, local }: NodeOf<'call'>,
  file: readonly Process[],
  catalogue: Catalogue,
): Promise<Located | undefined> {
  const within = (processes: readonly Process[], wanted: string): Located | undefined => {
    const process = processes.find(({ id }) => id === wanted);
    return process && { process, file: processes };
  };
  if (!isLiteral(called)) return undefined;
  if (local) return within(file, called);
  const parsed = await catalogue.find(processReader, called)?.parsed;
  return parsed?.ok ? within(parsed.processes, parsed.ref) : undefined;
}

function callsOf({ nodes }: Process): NodeOf<'call'>[] {
  return Object.values(nodes).filter((node) => node.kind === 'call');
}
