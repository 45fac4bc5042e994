import { MODEL_REF, parseRef } from '@pawl/calls';
import type { Definition, DefinitionKind } from '@pawl/definitions';
import type { Event } from '@pawl/kernel';
import { ownerOf, type Blobs } from '@pawl/ports';
import { Ledger, type Store } from '../journal/ledger.ts';
import { SkillFileStore } from './skill-file-store.ts';

interface Change {
  readonly kind: DefinitionKind;
  readonly ref: string;
  readonly version: number;
  /** Only a new version carries its source. */
  readonly source?: string;
  readonly manifest?: string;
  readonly by?: string;
  /** When the file was last saved, if a process brought it at start-up. */
  readonly modifiedAt?: number;
}

type DefinitionEvent = Event<'definition.published' | 'definition.staged', Change>;

/** `reactivate` is false in the entries that a process wrote at start-up. */
interface PublishInput {
  readonly type: 'publish';
  readonly reactivate: boolean;
}

export interface History {
  readonly kind: DefinitionKind;
  readonly ref: string;
  /** Version n is at index n - 1. */
  readonly versions: readonly Version[];
  /** Each time a version was made current, and the store's revision from then on. */
  readonly moves: readonly { readonly revision: number; readonly version: number }[];
  /** What the latest deployment brought, and when the newest file that was ever deployed was saved. */
  readonly deployed?: { readonly version: number; readonly modifiedAt: number };
}

interface Version {
  readonly source: string;
  /** The key of the list of its other files, if it has any. */
  readonly manifest?: string;
  /** The store's revision once it held this version. */
  readonly revision: number;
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
  /** Takes `name` for the current version, or `name@3`, and gives the second form. */
  resolve(kind: DefinitionKind, ref: string): ResolvedDefinition | undefined;
}

export interface ResolvedDefinition {
  readonly ref: string;
  readonly source: string;
  readonly manifest?: string;
  /** Whether it is a draft that has never been current. */
  readonly staged: boolean;
}

/** The version that some content has, and its ref's history once the store has dealt with it. */
export interface Stored {
  readonly version: number;
  readonly history: History;
}

const LOG = 'definitions';

/** The versioned store of definitions: one log, whose length is its revision. The same content keeps its version. */
export class Definitions {
  readonly files: SkillFileStore;
  private readonly ledger: Ledger<State, DefinitionEvent>;

  constructor(store: Store & { readonly blobs: Blobs }) {
    this.files = new SkillFileStore(store.blobs, ownerOf(`store.${LOG}`));
    this.ledger = new Ledger(store, {
      kind: 'store',
      initial: { revision: 0, refs: new Map<string, History>() },
      fold: (state: State, { input, events, at }) =>
        events.reduce((next, event) => applyEvent(next, event, input as PublishInput, at), state),
    });
  }

  /** Makes the content current. */
  publish(definition: Definition, { by }: { by?: string } = {}): Promise<Stored> {
    return this.store(definition, true, (history, change) =>
      currentVersion(history) === change.version
        ? undefined
        : { type: 'definition.published', data: { ...change, by } },
    );
  }

  /** Stores the content, and leaves the current version as it is. */
  stage(definition: Definition, { by }: { by?: string } = {}): Promise<Stored> {
    return this.store(definition, true, (_, change) =>
      change.source === undefined ? undefined : { type: 'definition.staged', data: { ...change, by } },
    );
  }

  /** Takes a configured file at start-up. Its content becomes current unless an old process has brought it. */
  deploy(definition: Definition, modifiedAt: number): Promise<Stored> {
    return this.store(definition, false, (history, change) =>
      isNewDeployment(history, change.version, modifiedAt)
        ? { type: 'definition.published', data: { ...change, modifiedAt } }
        : undefined,
    );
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
        const history = historyOf(state, kind, wanted.name);
        const version = wanted.version ?? currentVersion(history, revision) ?? 0;
        const found = history.versions[version - 1];
        if (!found || found.revision > revision) return undefined;
        const staged = isStaged(history, version, revision);
        return { ref: `${wanted.name}@${version}`, source: found.source, manifest: found.manifest, staged };
      },
    };
  }

  private async store(
    { kind, ref, source, files }: Definition,
    reactivate: boolean,
    decide: (history: History, change: Change) => DefinitionEvent | undefined,
  ): Promise<Stored> {
    const packed = files && this.files.pack(files);
    const manifest = packed?.manifest;
    const versionIn = ({ versions }: History): number =>
      versions.findIndex((each) => each.source === source && each.manifest === manifest) + 1;
    // The files go first, so that no version names one that is missing.
    if (packed && !versionIn(historyOf(await this.ledger.load(LOG), kind, ref))) await packed.write();

    const { state } = await this.ledger.update(LOG, (current) => {
      const history = historyOf(current, kind, ref);
      const known = versionIn(history);
      const event = decide(
        history,
        known
          ? { kind, ref, version: known }
          : { kind, ref, version: history.versions.length + 1, source, manifest },
      );
      return { input: { type: 'publish', reactivate } satisfies PublishInput, events: event ? [event] : [] };
    });
    const history = historyOf(state, kind, ref);
    return { version: versionIn(history), history };
  }
}

/** The version that new runs get. A ref that has only drafts has none. */
export function currentVersion({ moves }: History, revision = Infinity): number | undefined {
  return moves.findLast((move) => move.revision <= revision)?.version;
}

export function isStaged({ moves }: History, version: number, revision = Infinity): boolean {
  return !moves.some((move) => move.version === version && move.revision <= revision);
}

/**
 * An old process that restarts brings either what was last deployed or an older file. A file that was changed back
 * has earlier content too, but it was saved after every file that has been deployed.
 */
function isNewDeployment(history: History, version: number, modifiedAt: number): boolean {
  const { deployed } = history;
  if (version === deployed?.version) return false;
  if (isStaged(history, version) || version === currentVersion(history)) return true;
  return deployed !== undefined && modifiedAt > deployed.modifiedAt;
}

function historyOf(state: State, kind: DefinitionKind, ref: string): History {
  return state.refs.get(`${kind}:${ref}`) ?? { kind, ref, versions: [], moves: [] };
}

function applyEvent(state: State, { type, data }: DefinitionEvent, input: PublishInput, at: number): State {
  const { kind, ref, version, source, manifest, by, modifiedAt = at } = data;
  const revision = state.revision + 1;
  const { versions, moves, deployed } = historyOf(state, kind, ref);
  const history: History = {
    kind,
    ref,
    versions: source === undefined ? versions : [...versions, { source, manifest, revision, at, by }],
    moves: type === 'definition.published' ? [...moves, { revision, version }] : moves,
    deployed: input.reactivate
      ? deployed
      : { version, modifiedAt: Math.max(modifiedAt, deployed?.modifiedAt ?? 0) },
  };
  return { revision, refs: new Map(state.refs).set(`${kind}:${ref}`, history) };
}
