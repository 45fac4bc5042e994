import { PawlError } from '@pawl/kernel';
import { holds } from '@pawl/model-elements';
import { checkSize } from './limits.ts';
import { collect } from './loop.ts';
import type { Flow } from './process.ts';
import { ROOT, type Token } from './state.ts';
import type { Stride } from './stride.ts';

/** The token's node is done. */
export function leave(stride: Stride, token: Token): void {
  if (token.id === ROOT) {
    const output = stride.variablesOf(token);
    checkSize('The variables', output);
    stride.record({ type: 'run.completed', data: { output } });
  } else if (token.index === undefined) {
    const flows = flowsFrom(stride, token);
    stride.remove(token, 'process.left');
    follow(stride, token, flows);
  } else collect(stride, token, token.index);
}

export function follow(stride: Stride, { parent }: Token, flows: readonly Flow[]): void {
  for (const { id, to } of flows) stride.create('process.arrived', { node: to, parent, flow: id });
}

/** An exclusive gateway takes the first flow that is open, and any other node takes them all. */
export function flowsFrom(stride: Stride, token: Token): readonly Flow[] {
  const { kind, outgoing } = stride.node(token.node);
  const isOpen = ({ condition, isDefault }: Flow): boolean =>
    !isDefault && (condition === undefined || stride.evaluate(token, (around) => holds(condition, around)));
  const open = kind === 'exclusive' ? [outgoing.find(isOpen) ?? []].flat() : outgoing.filter(isOpen);

  // Beside an activity, only a condition that holds rules out the default.
  const isGateway = kind === 'exclusive' || kind === 'inclusive';
  const chosen = open.some(({ condition }) => isGateway || condition !== undefined);
  const flows = chosen ? open : [...open, ...outgoing.filter(({ isDefault }) => isDefault)];
  if (flows.length > 0 || outgoing.length === 0) return flows;
  throw new PawlError('NO_FLOW', 'No condition of its outgoing flows holds, and it has no default flow.');
}
