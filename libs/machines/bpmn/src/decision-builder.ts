import { Meter } from '@pawl/expressions';
import {
  indexOfId,
  NumberingDecisionBuilder,
  own,
  PawlError,
  type JsonObject,
  type DecisionContext,
  type UnnamedRequest,
} from '@pawl/kernel';
import type { TermScope } from '@pawl/model-elements';
import type { Arrival, ProcessEvent } from './events.ts';
import { evolve } from './evolve.ts';
import { MOST, PROCESS_LIMIT } from './limits.ts';
import type { Node, NodeOf } from './process.ts';
import type { Instance, Token } from './state.ts';

const EVENTS_PER_DECISION = 1000;

/** Builds the decision on one input, which may move many tokens many times. */
export class ProcessDecisionBuilder extends NumberingDecisionBuilder<Instance, ProcessEvent> {
  constructor(
    state: Instance,
    now: DecisionContext,
    /** The effect whose end is being decided on. */
    private readonly settled?: string,
  ) {
    super(evolve, state, now);
  }

  protected get effectCount(): number {
    return this.state.made.effects;
  }

  /** A process counts its events as work too. */
  override get isPauseDue(): boolean {
    return this.effort + this.events.length / EVENTS_PER_DECISION >= 1;
  }

  node(id: string): Node {
    const node = own(this.state.setup.process.nodes, id);
    if (!node) throw new Error(`The process has no node ${id}.`);
    return node;
  }

  /** The catch events among these nodes. */
  catches(ids: readonly string[] = []): NodeOf<'catch'>[] {
    return ids.map((id) => this.node(id)).filter((node) => node.kind === 'catch');
  }

  /** The token as it is now, unless it has gone. */
  token(id: number | undefined): Token | undefined {
    return this.state.tokens[indexOfId(this.state.tokens, id)];
  }

  childrenOf(id: number | undefined): Token[] {
    return this.state.tokens.filter(({ parent }) => parent === id);
  }

  /** The token, then each one that holds it. */
  lineage(id: number | undefined): Token[] {
    const token = this.token(id);
    return token ? [token, ...this.lineage(token.parent)] : [];
  }

  create(type: 'process.arrived' | 'process.listened', arrival: Arrival): Token {
    if (this.state.tokens.length >= MOST.tokens) {
      throw new PawlError(PROCESS_LIMIT, `The process has more than ${MOST.tokens} tokens at once.`);
    }
    const id = this.state.made.tokens + 1;
    this.record({ type, data: { token: id, ...arrival } });
    return { id, ...arrival, stance: type === 'process.arrived' ? 'arrived' : 'listening' };
  }

  activate({ id: token, node }: Token): void {
    this.record({ type: 'process.entered', data: { token, node, name: this.node(node).name } });
  }

  await(token: Token, { type, data }: UnnamedRequest): void {
    this.record({ type: 'process.waited', data: { token: token.id, effect: this.request(type, data) } });
  }

  /** Takes a token away, with all that it holds and waits for. */
  remove({ id, node }: Token, how: 'process.left' | 'process.withdrew'): void {
    for (const child of this.childrenOf(id)) this.remove(child, 'process.withdrew');
    const effect = this.token(id)?.wait?.effect;
    if (effect !== undefined && effect !== this.settled)
      this.record({ type: 'effect.cancelled', data: { id: effect } });
    this.record({ type: how, data: { token: id, node } });
  }

  /** Withdraws what goes on inside a scope. The events on its boundary listen on. */
  empty(scope: number | undefined): void {
    const { boundaries = [] } = this.node(this.token(scope)?.node ?? '');
    for (const child of this.childrenOf(scope)) {
      if (!boundaries.includes(child.node)) this.remove(child, 'process.withdrew');
    }
  }

  variablesOf({ id }: Token): JsonObject {
    return this.lineage(id).reduceRight<JsonObject>(
      (outer, { variables }) => ({ ...outer, ...variables }),
      {},
    );
  }

  /** Evaluates terms as the token sees them, and counts the work. */
  evaluate<T>(token: Token, use: (scope: TermScope) => T, extra: JsonObject = {}): T {
    const { at, run } = this.now;
    const meter = new Meter();
    const warn =
      this.state.setup.safeguards && ((message: string): void => this.warn(`At ${token.node}: ${message}`));
    try {
      return use({
        variables: { ...this.variablesOf(token), ...extra },
        context: run.context,
        at,
        meter,
        warn,
      });
    } finally {
      this.effort += meter.used;
    }
  }

  /** Whether something outside the run can end the token's wait. */
  isReachable({ wait }: Token): boolean {
    return wait !== undefined && !this.state.setup.safeguards?.privateSignals.includes(wait.uri ?? '');
  }
}
