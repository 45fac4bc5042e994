import { LIMITS, namespaceOf, PawlError, type Capability, type Event } from '@pawl/kernel';
import { Ledger, type Store } from '../journal/ledger.ts';

/** Who takes the jobs of a namespace. */
export interface Workers {
  /** Pawl's own workers check arguments and read journals. External ones only follow the worker protocol. */
  readonly kind: 'pawl' | 'external';
  /** For external workers: whether a call may be made twice, by the name of each tool that says. */
  readonly repeatable?: Readonly<Record<string, boolean | undefined>>;
  /** For external workers: the limit on one attempt, by the name of each tool. */
  readonly timeoutSeconds?: Readonly<Record<string, number>>;
}

interface Registration {
  readonly capabilities: readonly Capability[];
  /** Workers that did not say what they are count as external, since nothing is left to those. */
  readonly workers?: Workers;
}

/** A tool whose worker is not Pawl's. */
export interface ExternalTool extends Capability {
  readonly repeatable?: boolean;
  readonly timeoutSeconds: number;
}

type Registered =
  | Event<'tools.registered', Registration & { namespace: string }>
  | Event<'resources.registered', { namespace: string; prefixes: readonly string[] }>;

interface State {
  readonly tools: ReadonlyMap<string, Registration>;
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

/** How long a namespace is taken to stay with Pawl's workers, so that their calls cost no read of the registry. */
const OWN_NAMESPACE_CACHE_MS = 1000;

/** The tools that workers have announced. They stay when the workers go, so a pool can scale to zero. */
export class Registry {
  private readonly ledger: Ledger<State, Registered>;
  private loadedAt = -Infinity;

  constructor(private readonly store: Store) {
    this.ledger = new Ledger<State, Registered>(store, {
      kind: 'store',
      initial: { tools: new Map(), resources: new Map() },
      fold: (state, { events }) => events.reduce(evolve, state),
    });
  }

  /**
   * Replaces what is known of a namespace: its tools, the prefixes of the URIs that it owns, and its workers.
   * Throws `INVALID_CONNECTOR` if they are past the limits, and then keeps what was known.
   */
  async register(
    namespace: string,
    capabilities: readonly Capability[],
    prefixes: readonly string[] = [],
    workers: Workers = { kind: 'pawl' },
  ): Promise<void> {
    checkLimits(namespace, capabilities);
    await this.ledger.update(LOG, ({ tools, resources }) => {
      const events: Registered[] = [];
      if (JSON.stringify(tools.get(namespace)) !== JSON.stringify({ capabilities, workers }))
        events.push({ type: 'tools.registered', data: { namespace, capabilities, workers } });
      if (JSON.stringify(resources.get(namespace) ?? []) !== JSON.stringify(prefixes))
        events.push({ type: 'resources.registered', data: { namespace, prefixes } });
      return { input: { type: 'register' }, events };
    });
  }

  async list(): Promise<Capability[]> {
    return (await this.now()).capabilities;
  }

  async prefixesOf(namespace: string): Promise<readonly string[]> {
    return (await this.load()).resources.get(namespace) ?? [];
  }

  /** Gives nothing for a tool that Pawl's own workers serve, or that is not registered. */
  async findExternalTool(name: string): Promise<ExternalTool | undefined> {
    const namespace = namespaceOf(name);
    const isFresh = this.store.clock.now() - this.loadedAt < OWN_NAMESPACE_CACHE_MS;
    if (isFresh && this.isServedByPawl(namespace)) return undefined;

    const { capabilities = [], workers } = (await this.load()).tools.get(namespace) ?? {};
    const tool = workers?.kind === 'pawl' ? undefined : capabilities.find((each) => each.name === name);
    const timeoutSeconds = workers?.timeoutSeconds?.[name] ?? LIMITS.toolAttemptSeconds;
    return tool && { ...tool, repeatable: workers?.repeatable?.[name], timeoutSeconds };
  }

  /** As of the last read, which `findExternalTool` keeps fresh. */
  isServedByPawl(namespace: string): boolean {
    return this.ledger.peek(LOG).tools.get(namespace)?.workers?.kind === 'pawl';
  }

  async externalNamespaces(): Promise<string[]> {
    return [...(await this.externalTimeouts()).keys()];
  }

  /** The `timeoutSeconds` that are registered for the tools of each external namespace. */
  async externalTimeouts(): Promise<Map<string, Readonly<Record<string, number>>>> {
    const external = [...(await this.load()).tools].filter(([, { workers }]) => workers?.kind !== 'pawl');
    return new Map(external.map(([namespace, { workers }]) => [namespace, workers?.timeoutSeconds ?? {}]));
  }

  async now(): Promise<Tools> {
    const { tools, resources } = await this.load();
    return {
      capabilities: [...tools.values()].flatMap(({ capabilities }) => capabilities),
      ownerOf: (uri) =>
        [...resources]
          .flatMap(([namespace, prefixes]) =>
            prefixes.filter((prefix) => uri.startsWith(prefix)).map(({ length }) => ({ namespace, length })),
          )
          .sort((a, b) => a.length - b.length)
          .at(-1)?.namespace,
    };
  }

  private async load(): Promise<State> {
    const startedAt = this.store.clock.now();
    const state = await this.ledger.load(LOG);
    this.loadedAt = startedAt;
    return state;
  }
}

/** Every reducer and worker holds the registry in memory. */
function checkLimits(namespace: string, capabilities: readonly Capability[]): void {
  const refuse = (what: string): PawlError =>
    new PawlError('INVALID_CONNECTOR', `The namespace "${namespace}" has ${what}. Split it into several.`);
  if (capabilities.length > LIMITS.namespaceTools)
    throw refuse(`${capabilities.length} tools, and may have ${LIMITS.namespaceTools}`);
  if (Buffer.byteLength(JSON.stringify(capabilities)) > LIMITS.valueBytes)
    throw refuse(`tools whose descriptions and schemas take more than ${LIMITS.valueBytes} bytes`);
}

function evolve(state: State, { type, data }: Registered): State {
  if (type === 'tools.registered') {
    const { namespace, capabilities, workers } = data;
    return { ...state, tools: new Map(state.tools).set(namespace, { capabilities, workers }) };
  }
  const others = [...state.resources].filter(([namespace]) => namespace !== data.namespace);
  return { ...state, resources: new Map([...others, [data.namespace, data.prefixes]]) };
}
