import { MODEL_REF, OWN_CAPABILITIES, parseRef } from '@pawl/capability';
import { checkDefinition, type DefinitionFile, type DefinitionKind } from '@pawl/definition';
import { iso, PawlError, type Capability } from '@pawl/kernel';
import type { Core } from '../core.ts';
import type { History } from '../definitions.ts';

export interface Publication {
  readonly kind: DefinitionKind;
  readonly ref: string;
  readonly version: number;
  readonly notices: readonly string[];
}

export interface DefinitionSummary {
  readonly kind: DefinitionKind;
  readonly ref: string;
  /** The version that new runs get. */
  readonly current: number;
  /** Oldest first. `publishedBy` is absent for one that a process published at start-up. */
  readonly versions: readonly {
    readonly version: number;
    readonly publishedAt: string;
    readonly publishedBy?: string;
  }[];
}

export interface DefinitionView extends DefinitionSummary {
  readonly version: number;
  readonly source: string;
}

/** What can be run and called. */
export class DefinitionsApi {
  constructor(private readonly core: Pick<Core, 'definitions' | 'registry' | 'settings'>) {}

  /** Stores a definition and makes it current. Throws `INVALID_DEFINITION`. */
  async publish(file: DefinitionFile, by?: string): Promise<Publication> {
    const definition = await checkDefinition(file, this.core.settings.defaults);
    const version = await this.core.definitions.publish(definition, { reactivate: true, by });
    return { kind: definition.kind, ref: definition.ref, version, notices: definition.notices };
  }

  /** By kind, then by ref. */
  async list(): Promise<DefinitionSummary[]> {
    const all = (await this.core.definitions.histories()).map(summaryOf);
    return all.sort((a, b) => a.kind.localeCompare(b.kind, 'en') || a.ref.localeCompare(b.ref, 'en'));
  }

  /** Takes `name` for the current version, or `name@3`. Throws `DEFINITION_NOT_FOUND`. */
  async get(kind: string, ref: string): Promise<DefinitionView> {
    const wanted = parseRef(ref, MODEL_REF);
    const history = (await this.core.definitions.histories()).find(
      (each) => each.kind === kind && each.ref === wanted?.name,
    );
    const summary = history && summaryOf(history);
    const version = wanted?.version ?? summary?.current ?? 0;
    const source = history?.sources[version - 1];
    if (summary && source !== undefined) return { ...summary, version, source };
    throw new PawlError(
      'DEFINITION_NOT_FOUND',
      `No ${JSON.stringify(kind)} named ${JSON.stringify(ref)} is published.`,
    );
  }

  async capabilities(): Promise<Capability[]> {
    return [...OWN_CAPABILITIES, ...(await this.core.registry.list())];
  }
}

function summaryOf({ kind, ref, moves }: History): DefinitionSummary {
  const firsts = new Map(moves.toReversed().map((move) => [move.version, move]));
  return {
    kind,
    ref,
    current: moves.at(-1)?.version ?? 0,
    versions: [...firsts.values()]
      .sort((a, b) => a.version - b.version)
      .map(({ version, at, by }) => ({ version, publishedAt: iso(at), publishedBy: by })),
  };
}
