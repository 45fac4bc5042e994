import { MODEL_REF, parseRef } from '@pawl/capability';
import type { Definition, DefinitionKind } from '@pawl/definition';
import type { Event } from '@pawl/kernel';
import { Ledger, type Store } from './ledger.ts';

/** Only a new version carries its source. */
type Published = Event<
  'definition.published',
  { kind: DefinitionKind; ref: string; version: number; source?: string; by?: string }
>;

export interface History {
  readonly kind: DefinitionKind;
  readonly ref: string;
  /** Version n is at index n - 1. */
  readonly sources: readonly string[];
  /** Each time the current version moved, and the store's revision from then on. */
  readonly moves: readonly Move[];
}

interface Move {
  readonly revision: number;
  readonly version: number;
  readonly at: number;
  /** Absent when a process published it at start-up. */
  readonly by?: string;
}

interface State {
  readonly revision: number;
  readonly refs: ReadonlyMap<string, History>;
}

/** The store as it was at one revision. */
export interface Revision {
  readonly revision: number;
  /** Takes `name` or `name@3`, and gives the second form. */
  resolve(kind: DefinitionKind, ref: string): { ref: string; source: string } | undefined;
}

const LOG = 'definitions';

/** The versioned store of definitions: one log, whose length is its revision. */
export class Definitions {
  private readonly ledger: Ledger<State, Published>;

  constructor(store: Store) {
    this.ledger = new Ledger(store, {
      kind: 'store',
      initial: { revision: 0, refs: new Map<string, History>() },
      fold: (state: State, { events, at }) =>
        events.reduce((next, event) => published(next, event, at), state),
    });
  }

  /**
   * Gives the content's version, and makes it current. Without `reactivate`, content that the store
   * already knows changes nothing, so that an old process which starts up cannot undo a release.
   */
  async publish(
    { kind, ref, source }: Definition,
    { reactivate, by }: { reactivate: boolean; by?: string },
  ): Promise<number> {
    const { state } = await this.ledger.update(LOG, (current) => {
      const { sources, moves } = historyOf(current, kind, ref);
      const known = sources.indexOf(source) + 1;
      const data = known ? { kind, ref, version: known } : { kind, ref, version: sources.length + 1, source };
      const moved = !known || (reactivate && moves.at(-1)?.version !== known);
      return {
        input: { type: 'publish', reactivate },
        events: moved ? [{ type: 'definition.published', data: { ...data, by } }] : [],
      };
    });
    return historyOf(state, kind, ref).sources.indexOf(source) + 1;
  }

  async histories(): Promise<History[]> {
    return [...(await this.ledger.load(LOG)).refs.values()];
  }

  /** The latest revision, unless one is pinned. */
  async at(pinned?: number): Promise<Revision> {
    const state = await this.ledger.load(LOG);
    const revision = pinned ?? state.revision;
    return {
      revision,
      resolve(kind, ref) {
        const wanted = parseRef(ref, MODEL_REF);
        if (!wanted) return undefined;
        const { sources, moves } = historyOf(state, kind, wanted.name);
        const move = moves.findLast(
          (each) => each.revision <= revision && (wanted.version ?? each.version) === each.version,
        );
        const source = move && sources[move.version - 1];
        return move && source !== undefined ? { ref: `${wanted.name}@${move.version}`, source } : undefined;
      },
    };
  }
}

function historyOf(state: State, kind: DefinitionKind, ref: string): History {
  return state.refs.get(`${kind}:${ref}`) ?? { kind, ref, sources: [], moves: [] };
}

function published(state: State, { data: { kind, ref, version, source, by } }: Published, at: number): State {
  const revision = state.revision + 1;
  const { sources, moves } = historyOf(state, kind, ref);
  const history = {
    kind,
    ref,
    sources: source === undefined ? sources : [...sources, source],
    moves: [...moves, { revision, version, at, by }],
  };
  return { revision, refs: new Map(state.refs).set(`${kind}:${ref}`, history) };
}
