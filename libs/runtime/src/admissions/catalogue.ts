import { parseSpec, type ParsedSpec } from '@pawl/agent';
import { parseProcesses, parseCase, type DefinitionKind } from '@pawl/definitions';
import type { Admitted, Start } from '@pawl/kernel';
import { parseGraph, type ParsedGraph } from '@pawl/workflow';
import { LRUCache } from 'lru-cache';
import type { Revision } from '../definitions/definitions.ts';
import type { Tools } from '../definitions/registry.ts';
import type { Settings } from '../ports.ts';

interface Parsed {
  readonly agent: ParsedSpec;
  readonly workflow: ParsedGraph;
  readonly process: ReturnType<typeof parseProcesses>;
  readonly case: ReturnType<typeof parseCase>;
}

const PARSERS: { readonly [Kind in DefinitionKind]: (source: string, settings: Settings) => Parsed[Kind] } = {
  agent: (source, { defaults }) => parseSpec(source, defaults),
  workflow: parseGraph,
  process: parseProcesses,
  case: parseCase,
};

/** Sets up one type of run. A `PawlError` that it throws fails the run. */
export type Admit = (start: Start, catalogue: Catalogue) => Ready | Promise<Ready>;
type Ready = Pick<Admitted, 'ref' | 'setup' | 'warnings'>;

/** By kind and `name@version`, whose content never changes. */
export type ParsedCache = LRUCache<string, Parsed[DefinitionKind]>;

export function parsedCache(): ParsedCache {
  return new LRUCache({ max: 1000 });
}

/** What a start can refer to: the definitions at one revision, and the tools that are registered now. */
export class Catalogue {
  constructor(
    private readonly definitions: Revision,
    readonly tools: Tools,
    readonly settings: Settings,
    private readonly cache: ParsedCache,
  ) {}

  find<Kind extends DefinitionKind>(
    kind: Kind,
    wanted: string,
  ): { ref: string; parsed: Parsed[Kind]; staged: boolean } | undefined {
    const found = this.definitions.resolve(kind, wanted);
    if (!found) return undefined;
    const key = `${kind}:${found.ref}`;
    const parsed =
      (this.cache.get(key) as Parsed[Kind] | undefined) ?? PARSERS[kind](found.source, this.settings);
    this.cache.set(key, parsed);
    return { ref: found.ref, parsed, staged: found.staged };
  }
}

export function notPublished(kind: DefinitionKind, ref: string): string {
  return `No ${kind} ${JSON.stringify(ref)} is published. Publish it with \`pawl publish\`.`;
}
