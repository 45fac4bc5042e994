import type { Effect, Json } from '@pawl/kernel';
import type { Behaviour, NodeOf } from '../process.ts';
import type { Token } from '../state.ts';
import type { ProcessDecisionBuilder } from '../decision-builder.ts';

/** What one kind of node does. A `PawlError` that it throws is an error at that node. */
export interface NodeKind<Kind extends Behaviour['kind'] = Behaviour['kind']> {
  enter(builder: ProcessDecisionBuilder, token: Token, node: NodeOf<Kind>): void;
  /** The effect that the token waited for has succeeded. */
  resume?(builder: ProcessDecisionBuilder, token: Token, value: Json, effect: Effect): void;
}
