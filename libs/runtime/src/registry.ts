import type { Capability, Event } from '@pawl/kernel';
import { Ledger, type Store } from './ledger.ts';

type Registered =
  | Event<'tools.registered', { namespace: string; capabilities: readonly Capability[] }>
  | Event<'resources.registered', { namespace: string; prefixes: readonly string[] }>;

interface State {
  readonly tools: ReadonlyMap<string, readonly Capability[]>;
  /** In the order in which they were last registered. */
  readonly resources: ReadonlyMap<string, readonly string[]>;
}

/** What is registered at one moment. */
export interface Tools {
  readonly capabilities: Capability[];
  /** The namespace with the longest prefix of the URI. Of equals, the later, so a renamed server keeps its URIs. */
  ownerOf(uri: string): string | undefined;
}

const LOG = 'tools';

/** The tools that workers have announced. They stay when the workers go, so a pool can scale to zero. */
export class Registry {
  private readonly ledger: Ledger<State, Registered>;

  constructor(store: Store) {
    this.ledger = new Ledger<State, Registered>(store, {
      kind: 'store',
      initial: { tools: new Map(), resources: new Map() },
      fold: (state, { events }) => events.reduce(evolve, state),
    });
  }

  /** Replaces what is known of a namespace: its tools, and the prefixes of the URIs that it owns. */
  async register(
    namespace: string,
    capabilities: readonly Capability[],
    prefixes: readonly string[] = [],
  ): Promise<void> {
    await this.ledger.update(LOG, ({ tools, resources }) => {
      const events: Registered[] = [];
      if (JSON.stringify(tools.get(namespace)) !== JSON.stringify(capabilities))
        events.push({ type: 'tools.registered', data: { namespace, capabilities } });
      if (JSON.stringify(resources.get(namespace) ?? []) !== JSON.stringify(prefixes))
        events.push({ type: 'resources.registered', data: { namespace, prefixes } });
      return { input: { type: 'register' }, events };
    });
  }

  async list(): Promise<Capability[]> {
    return (await this.now()).capabilities;
  }

  async now(): Promise<Tools> {
    const { tools, resources } = await this.ledger.load(LOG);
    return {
      capabilities: [...tools.values()].flat(),
      ownerOf: (uri) =>
        [...resources]
          .flatMap(([namespace, prefixes]) =>
            prefixes.filter((prefix) => uri.startsWith(prefix)).map(({ length }) => ({ namespace, length })),
          )
          .sort((a, b) => a.length - b.length)
          .at(-1)?.namespace,
    };
  }
}

function evolve(state: State, { type, data }: Registered): State {
  if (type === 'tools.registered')
    return { ...state, tools: new Map(state.tools).set(data.namespace, data.capabilities) };
  const others = [...state.resources].filter(([namespace]) => namespace !== data.namespace);
  return { ...state, resources: new Map([...others, [data.namespace, data.prefixes]]) };
}
