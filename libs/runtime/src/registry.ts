import type { Capability, Event } from '@pawl/kernel';
import { Ledger, type Store } from './ledger.ts';

type Registered = Event<'tools.registered', { namespace: string; capabilities: readonly Capability[] }>;
type State = ReadonlyMap<string, readonly Capability[]>;

const LOG = 'tools';

/** The tools that workers have announced. They stay when the workers go, so a pool can scale to zero. */
export class Registry {
  private readonly ledger: Ledger<State, Registered>;

  constructor(store: Store) {
    this.ledger = new Ledger<State, Registered>(store, {
      kind: 'store',
      initial: new Map(),
      fold: (state, { events }) =>
        events.reduce((next, { data }) => new Map(next).set(data.namespace, data.capabilities), state),
    });
  }

  /** Replaces what is known of a namespace. */
  async register(namespace: string, capabilities: readonly Capability[]): Promise<void> {
    await this.ledger.update(LOG, (state) => {
      const unchanged = JSON.stringify(state.get(namespace)) === JSON.stringify(capabilities);
      return {
        input: { type: 'register' },
        events: unchanged ? [] : [{ type: 'tools.registered', data: { namespace, capabilities } }],
      };
    });
  }

  async list(): Promise<Capability[]> {
    return [...(await this.ledger.load(LOG)).values()].flat();
  }
}
