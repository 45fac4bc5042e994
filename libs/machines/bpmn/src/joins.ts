import type { Node } from './process.ts';
import type { Token } from './state.ts';
import type { ProcessDecisionBuilder } from './decision-builder.ts';

/** Looking at this many nodes is as much work as one input may cause. */
const NODES_PER_DECISION = 2_000_000;

export function isJoin({ kind, incoming }: Node): boolean {
  return (kind === 'parallel' || kind === 'inclusive') && incoming.length > 1;
}

/** The tokens that pass a gateway as one, if it can fire: the oldest of each flow. `peers` are those of one scope. */
export function joinable(
  builder: ProcessDecisionBuilder,
  gateway: Node,
  peers: readonly Token[],
): Token[] | undefined {
  const here = peers.filter(({ node }) => node === gateway.id);
  const byFlow = new Map(here.toReversed().map((token) => [token.flow, token]));
  const empty = gateway.incoming.filter(({ id }) => !byFlow.has(id));
  if (empty.length === 0) return [...byFlow.values()];
  if (gateway.kind === 'parallel') return undefined;

  // A token that can also reach a flow on which another token waits is left for the next time that the gateway fires.
  const awaited = upstream(builder, gateway, empty, true);
  const later = upstream(
    builder,
    gateway,
    gateway.incoming.filter(({ id }) => byFlow.has(id)),
    false,
  );
  return peers.some(({ node }) => awaited.has(node) && !later.has(node)) ? undefined : [...byFlow.values()];
}

/** The nodes that lead to these flows without passing the gateway. */
function upstream(
  builder: ProcessDecisionBuilder,
  gateway: Node,
  flows: Node['incoming'],
  byBoundaries: boolean,
): Set<string> {
  const found = new Set(flows.map(({ from }) => from));
  for (const id of found) {
    if (id === gateway.id) continue;
    const node = builder.node(id);
    for (const { from } of node.incoming) found.add(from);
    if (byBoundaries && node.kind === 'catch' && node.attachedTo !== undefined) found.add(node.attachedTo);
  }
  found.delete(gateway.id);
  builder.effort += found.size / NODES_PER_DECISION;
  return found;
}
