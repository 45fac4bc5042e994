import { MODEL_REF, OWN_CAPABILITIES, parseRef } from '@pawl/calls';
import { checkDefinition, type DefinitionFile, type DefinitionKind } from '@pawl/definitions';
import { iso, PawlError, type Capability } from '@pawl/kernel';
import type { Core } from '../core.ts';
import { closureNotices } from '../definitions/closed-versions.ts';
import { currentVersion, isStaged, type History } from '../definitions/definitions.ts';
import type { ListedFile } from '../definitions/skill-file-store.ts';

export interface Publication {
  readonly kind: DefinitionKind;
  readonly ref: string;
  readonly version: number;
  readonly notices: readonly string[];
}

export interface DefinitionSummary {
  readonly kind: DefinitionKind;
  readonly ref: string;
  /** The version that new runs get. It is 0 while there are only drafts. */
  readonly current: number;
  /** Oldest first. `publishedBy` is absent for one that a process published at start-up. */
  readonly versions: readonly {
    readonly version: number;
    readonly publishedAt: string;
    readonly publishedBy?: string;
    /** Set on a draft, which has never been current. */
    readonly staged?: true;
  }[];
}

export interface DefinitionView extends DefinitionSummary {
  readonly version: number;
  readonly source: string;
  /** A skill's other files, by path. Absent if it has none. */
  readonly files?: readonly ListedFile[];
}

export type DefinitionVersion = Pick<DefinitionView, 'kind' | 'ref' | 'version' | 'source'>;

/** What can be run and called. */
export class DefinitionsApi {
  constructor(private readonly core: Pick<Core, 'definitions' | 'registry' | 'settings'>) {}

  /** Stores a definition and, unless it is only to be staged, makes it current. Throws `INVALID_DEFINITION`. */
  async publish({ stage, ...file }: DefinitionFile & { stage?: boolean }, by?: string): Promise<Publication> {
    const { definitions, settings } = this.core;
    const definition = await checkDefinition(file, settings.defaults);
    const { version, history } = await definitions[stage ? 'stage' : 'publish'](definition, { by });
    const notices = [...definition.notices, ...(stage ? [] : await closureNotices(history))];
    return { kind: definition.kind, ref: definition.ref, version, notices };
  }

  /** By kind, then by ref. */
  async list(): Promise<DefinitionSummary[]> {
    return (await this.core.definitions.histories()).map(summaryOf).sort(byKindAndRef);
  }

  /** The current version of each definition that has one, in the order of `list`, from one read of the store. */
  async listCurrent(): Promise<DefinitionVersion[]> {
    return (await this.core.definitions.histories()).sort(byKindAndRef).flatMap((history) => {
      const version = currentVersion(history) ?? 0;
      const source = history.versions[version - 1]?.source;
      return source === undefined ? [] : { kind: history.kind, ref: history.ref, version, source };
    });
  }

  /** Takes `name` for the current version, or `name@3`. Throws `DEFINITION_NOT_FOUND`. */
  async get(kind: string, ref: string): Promise<DefinitionView> {
    const wanted = parseRef(ref, MODEL_REF);
    const history = (await this.core.definitions.histories()).find(
      (each) => each.kind === kind && each.ref === wanted?.name,
    );
    const summary = history && summaryOf(history);
    const version = wanted?.version ?? summary?.current ?? 0;
    const found = history?.versions[version - 1];
    if (!summary || !found) throw definitionNotFound(kind, ref);
    const stored = await this.core.definitions.files.list(found.manifest);
    const files = stored.map(({ path, bytes, mediaType }) => ({ path, bytes, mediaType }));
    return { ...summary, version, source: found.source, ...(files.length > 0 && { files }) };
  }

  async capabilities(): Promise<Capability[]> {
    return [...OWN_CAPABILITIES, ...(await this.core.registry.list())];
  }
}

export function definitionNotFound(kind: string, ref: string): PawlError {
  return new PawlError(
    'DEFINITION_NOT_FOUND',
    `No ${JSON.stringify(kind)} named ${JSON.stringify(ref)} is published.`,
  );
}

function byKindAndRef(a: Pick<History, 'kind' | 'ref'>, b: Pick<History, 'kind' | 'ref'>): number {
  return a.kind.localeCompare(b.kind, 'en') || a.ref.localeCompare(b.ref, 'en');
}

function summaryOf(history: History): DefinitionSummary {
  return {
    kind: history.kind,
    ref: history.ref,
    current: currentVersion(history) ?? 0,
    versions: history.versions.map(({ at, by }, index) => ({
      version: index + 1,
      publishedAt: iso(at),
      publishedBy: by,
      staged: isStaged(history, index + 1) || undefined,
    })),
  };
}
