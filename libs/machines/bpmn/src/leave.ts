import { PawlError } from '@pawl/kernel';
import { holds } from '@pawl/model-elements';
import { checkSize } from './limits.ts';
import { completeInstance } from './loop.ts';
import type { Flow } from './process.ts';
import { ROOT, type Token } from './state.ts';
import type { ProcessDecisionBuilder } from './decision-builder.ts';

/** The token's node is done. */
export function leave(builder: ProcessDecisionBuilder, token: Token): void {
  if (token.id === ROOT) {
    const output = builder.variablesOf(token);
    checkSize('The variables', output);
    builder.record({ type: 'run.completed', data: { output } });
  } else if (token.index === undefined) {
    const flows = flowsFrom(builder, token);
    builder.remove(token, 'process.left');
    follow(builder, token, flows);
  } else completeInstance(builder, token, token.index);
}

export function follow(builder: ProcessDecisionBuilder, { parent }: Token, flows: readonly Flow[]): void {
  for (const { id, to } of flows) builder.create('process.arrived', { node: to, parent, flow: id });
}

/** An exclusive gateway takes the first flow that is open, and any other node takes them all. */
export function flowsFrom(builder: ProcessDecisionBuilder, token: Token): readonly Flow[] {
  const { kind, outgoing } = builder.node(token.node);
  const isOpen = ({ condition, isDefault }: Flow): boolean =>
    !isDefault && (condition === undefined || builder.evaluate(token, (scope) => holds(condition, scope)));
  const open = kind === 'exclusive' ? [outgoing.find(isOpen) ?? []].flat() : outgoing.filter(isOpen);

  // Beside an activity, only a condition that holds rules out the default.
  const isGateway = kind === 'exclusive' || kind === 'inclusive';
  const chosen = open.some(({ condition }) => isGateway || condition !== undefined);
  const flows = chosen ? open : [...open, ...outgoing.filter(({ isDefault }) => isDefault)];
  if (flows.length > 0 || outgoing.length === 0) return flows;
  throw new PawlError('NO_FLOW', 'No condition of its outgoing flows holds, and it has no default flow.');
}
