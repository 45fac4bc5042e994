import { isJoin, joinable } from './joins.ts';
import { leave } from './leave.ts';
import { MOST, PROCESS_LIMIT } from './limits.ts';
import { listenFor, tendWatches } from './listen.ts';
import { beginInstance, hasRoom, multiply } from './loop.ts';
import { kindOf } from './nodes/index.ts';
import { attempt } from './occur.ts';
import type { Token } from './state.ts';
import type { Stride } from './stride.ts';
import { keepResults } from './variables.ts';

type Move = readonly [token: Token, act: () => void];

/**
 * Moves tokens until each waits for something. After a bounded effort the run sets a timer for now,
 * which lets other runs have the reducer. `pauses` is how many such pauses have just gone before.
 */
export function advance(stride: Stride, pauses: number): void {
  let move = nextMove(stride);
  while (move && !stride.ended) {
    attempt(stride, ...move);
    move = nextMove(stride);
    if (stride.isPauseDue) break;
  }
  if (move && pauses >= MOST.pauses) {
    const message = `The process goes round and round at ${move[0].node}, and waits for nothing.`;
    stride.record({ type: 'run.failed', data: { error: { code: PROCESS_LIMIT, message } } });
  } else if (move && stride.state.pause === undefined) {
    const timer = stride.nextEffectId;
    stride.armPause(timer);
    stride.record({ type: 'process.paused', data: { timer, pauses: pauses + 1 } });
  }
  tendWatches(stride);
}

function nextMove(stride: Stride): Move | undefined {
  const { tokens } = stride.state;
  const arrived = tokens.find(({ stance }) => stance === 'arrived');
  if (arrived) return [arrived, () => arrive(stride, arrived)];

  let groups: Map<number | undefined, Token[]> | undefined;
  const inside = (parent: number | undefined): Token[] =>
    (groups ??= groupByParent(tokens)).get(parent) ?? [];
  for (const token of tokens) {
    // Only the end of its wait moves such a token on.
    if (token.wait) continue;
    const act = actOf(stride, token, inside);
    if (act) return [token, act];
  }
  return stalled(stride);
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
  stride: Stride,
  token: Token,
  inside: (parent: number | undefined) => Token[],
): (() => void) | undefined {
  const node = stride.node(token.node);
  const { tally } = token;
  const { loop } = node;
  if (tally && loop) {
    if (hasRoom(tally, loop)) return () => beginInstance(stride, token, tally, loop);
    if (tally.completed < tally.count) return undefined;
    return () => {
      keepResults(stride, token);
      leave(stride, token);
    };
  }
  if (node.kind === 'scope') return inside(token.id).length > 0 ? undefined : () => leave(stride, token);

  const peers = inside(token.parent);
  if (token.stance !== 'joining' || peers.find((peer) => peer.node === node.id) !== token) return undefined;
  const joined = joinable(stride, node, peers);
  return (
    joined &&
    (() => {
      for (const other of joined) if (other !== token) stride.remove(other, 'process.left');
      enter(stride, token);
    })
  );
}

function arrive(stride: Stride, token: Token): void {
  if (isJoin(stride.node(token.node))) stride.record({ type: 'process.held', data: { token: token.id } });
  else enter(stride, token);
}

function enter(stride: Stride, token: Token): void {
  const node = stride.node(token.node);
  const isWhole = token.index === undefined;
  stride.activate(token);
  if (isWhole) listenFor(stride, token, node.boundaries);
  if (isWhole && node.loop) multiply(stride, token, node.loop);
  else kindOf(node).enter(stride, token, node);
}

/** With no move left and nothing to wait for, the tokens at a gateway or a private signal would stay there for ever. */
function stalled(stride: Stride): Move | undefined {
  const { tokens } = stride.state;
  const held = tokens.find(({ stance }) => stance === 'joining') ?? tokens.find(({ wait }) => wait);
  if (!held || tokens.some((token) => stride.isReachable(token))) return undefined;
  const message = held.wait
    ? `${held.node} waits for a signal that the process can no longer throw.`
    : `The gateway ${held.node} waits for a token that can no longer come.`;
  return [
    held,
    () => stride.record({ type: 'run.failed', data: { error: { code: 'PROCESS_STALLED', message } } }),
  ];
}
