import { isJoin, joinable } from './joins.ts';
import { leave } from './leave.ts';
import { MOST, PROCESS_LIMIT } from './limits.ts';
import { listenFor, syncWatches } from './listen.ts';
import { beginInstance, hasRoom, beginLoop } from './loop.ts';
import { kindOf } from './nodes/index.ts';
import { attempt } from './catch-events.ts';
import type { Token } from './state.ts';
import type { ProcessDecisionBuilder } from './decision-builder.ts';
import { storeLoopResults } from './variables.ts';

type Move = readonly [token: Token, act: () => void];

/**
 * Moves tokens until each waits for something. After a bounded effort the run sets a timer for now,
 * which lets other runs have the reducer. `pauses` is how many such pauses have just gone before.
 */
export function advance(builder: ProcessDecisionBuilder, pauses: number): void {
  let move = nextMove(builder);
  while (move && !builder.ended) {
    attempt(builder, ...move);
    move = nextMove(builder);
    if (builder.isPauseDue) break;
  }
  if (move && pauses >= MOST.pauses) {
    const message = `The process goes round and round at ${move[0].node}, and waits for nothing.`;
    builder.record({ type: 'run.failed', data: { error: { code: PROCESS_LIMIT, message } } });
  } else if (move && builder.state.pause === undefined) {
    const timer = builder.nextEffectId;
    builder.armPause(timer);
    builder.record({ type: 'process.paused', data: { timer, pauses: pauses + 1 } });
  }
  syncWatches(builder);
}

function nextMove(builder: ProcessDecisionBuilder): Move | undefined {
  const { tokens } = builder.state;
  const arrived = tokens.find(({ stance }) => stance === 'arrived');
  if (arrived) return [arrived, () => arrive(builder, arrived)];

  let groups: Map<number | undefined, Token[]> | undefined;
  const inside = (parent: number | undefined): Token[] =>
    (groups ??= groupByParent(tokens)).get(parent) ?? [];
  for (const token of tokens) {
    // Only the end of its wait moves such a token on.
    if (token.wait) continue;
    const act = actOf(builder, token, inside);
    if (act) return [token, act];
  }
  return stalled(builder);
}

/** The tokens that keep each scope from ending. */
function groupByParent(tokens: readonly Token[]): Map<number | undefined, Token[]> {
  const groups = new Map<number | undefined, Token[]>();
  for (const token of tokens) {
    if (token.stance === 'listening') continue;
    const group = groups.get(token.parent);
    if (group) group.push(token);
    else groups.set(token.parent, [token]);
  }
  return groups;
}

/** What a token that waits on other tokens can do now. */
function actOf(
  builder: ProcessDecisionBuilder,
  token: Token,
  inside: (parent: number | undefined) => Token[],
): (() => void) | undefined {
  const node = builder.node(token.node);
  const { tally } = token;
  const { loop } = node;
  if (tally && loop) {
    if (hasRoom(tally, loop)) return () => beginInstance(builder, token, tally, loop);
    if (tally.completed < tally.count) return undefined;
    return () => {
      storeLoopResults(builder, token);
      leave(builder, token);
    };
  }
  if (node.kind === 'scope') return inside(token.id).length > 0 ? undefined : () => leave(builder, token);

  const peers = inside(token.parent);
  if (token.stance !== 'joining' || peers.find((peer) => peer.node === node.id) !== token) return undefined;
  const joined = joinable(builder, node, peers);
  return (
    joined &&
    (() => {
      for (const other of joined) if (other !== token) builder.remove(other, 'process.left');
      enter(builder, token);
    })
  );
}

function arrive(builder: ProcessDecisionBuilder, token: Token): void {
  if (isJoin(builder.node(token.node))) builder.record({ type: 'process.held', data: { token: token.id } });
  else enter(builder, token);
}

function enter(builder: ProcessDecisionBuilder, token: Token): void {
  const node = builder.node(token.node);
  const isWhole = token.index === undefined;
  builder.activate(token);
  if (isWhole) listenFor(builder, token, node.boundaries);
  if (isWhole && node.loop) beginLoop(builder, token, node.loop);
  else kindOf(node).enter(builder, token, node);
}

/** With no move left and nothing to wait for, the tokens at a gateway or a private signal would stay there for ever. */
function stalled(builder: ProcessDecisionBuilder): Move | undefined {
  const { tokens } = builder.state;
  const held = tokens.find(({ stance }) => stance === 'joining') ?? tokens.find(({ wait }) => wait);
  if (!held || tokens.some((token) => builder.isReachable(token))) return undefined;
  const message = held.wait
    ? `${held.node} waits for a signal that the process can no longer throw.`
    : `The gateway ${held.node} waits for a token that can no longer come.`;
  return [
    held,
    () => builder.record({ type: 'run.failed', data: { error: { code: 'PROCESS_STALLED', message } } }),
  ];
}
