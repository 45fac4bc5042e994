import { Meter } from '@pawl/expressions';
import {
  DecisionBuilder,
  jsonSize,
  LIMITS,
  PawlError,
  type Failure,
  type JsonObject,
  type DecisionContext,
} from '@pawl/kernel';
import { holds, type Seals, type TermScope, type Term } from '@pawl/model-elements';
import type { CaseEvent } from './events.ts';
import { evolve } from './evolve.ts';
import type { Item } from './model.ts';
import { instanceOf, itemOf, type Case, type Fault, type Instance } from './state.ts';

/** Builds the decision on one input, which may take many transitions. */
export class CaseDecisionBuilder extends DecisionBuilder<Case, CaseEvent> {
  /** Shared by the expressions of one step. */
  meter = new Meter();
  private readonly truths = new Map<Term, boolean>();

  constructor(state: Case, now: DecisionContext) {
    super(evolve, state, now);
  }

  item({ item }: Pick<Instance, 'item'>): Item {
    return itemOf(this.state, item);
  }

  /** The instance as it is now. */
  latest(instance: Instance): Instance {
    return instanceOf(this.state, instance.id) ?? instance;
  }

  scope(fault?: Fault): TermScope {
    const { variables } = this.state;
    return {
      variables: fault ? { ...variables, fault: { ...fault } } : variables,
      context: this.now.run.context,
      at: this.now.at,
      meter: this.meter,
      warn: this.state.safeguards && ((message): void => this.warn(message)),
      awaitsVariables: true,
    };
  }

  /** Whether a rule or an if-part of the item holds. An absent one does not. Throws `EXPRESSION_ERROR`. */
  holds({ id, kind }: Item, term: Term | undefined, fault?: Fault): boolean {
    if (term === undefined) return false;
    try {
      if (fault) return holds(term, this.scope(fault));
      const truth = this.truths.get(term) ?? holds(term, this.scope());
      this.truths.set(term, truth);
      return truth;
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      throw new PawlError(error.code, `${kind} "${id}": ${error.message}`, { cause: error });
    }
  }

  seal(change: (seals: Seals) => Seals): void {
    const seals = this.state.safeguards ? change(this.state.seals ?? {}) : {};
    if (Object.keys(seals).length > 0) this.record({ type: 'case.sealed', data: { seals } });
  }

  /** Throws `CASE_TOO_LARGE`. */
  set(variables: JsonObject): void {
    if (Object.keys(variables).length === 0) return;
    const size = jsonSize({ ...this.state.variables, ...variables }, LIMITS.valueBytes);
    this.effort += size / LIMITS.valueBytes / 4;
    if (size > LIMITS.valueBytes) {
      throw new PawlError(
        'CASE_TOO_LARGE',
        `The variables would be more than ${LIMITS.valueBytes} bytes as JSON.`,
      );
    }
    this.truths.clear();
    this.record({ type: 'case.set', data: { variables } });
  }
}

/** The failure that the action throws, if it is one that a user can mend. */
export function failureOf(action: () => void): Failure | undefined {
  try {
    action();
    return undefined;
  } catch (error) {
    if (error instanceof PawlError) return error.failure;
    throw error;
  }
}
