import type { DefinitionKind } from '@pawl/definitions';
import type { AdmissionSettings, Catalogue, Found, Reader } from '@pawl/descriptor';
import { PawlError } from '@pawl/kernel';
import { LRUCache } from 'lru-cache';
import type { Revision } from '../definitions/definitions.ts';
import type { Tools } from '../definitions/registry.ts';
import { allowsDefinition } from './confinement.ts';

/** What each reader made of each definition, by its kind and `name@version`, whose content never changes. */
export type ParsedCache = LRUCache<string, Map<Reader, unknown>>;

export function parsedCache(): ParsedCache {
  return new LRUCache({ max: 1000 });
}

/** The catalogue of the published definitions at one revision. Given `names`, looking up another is `FORBIDDEN`. */
export class PublishedCatalogue implements Catalogue {
  constructor(
    private readonly definitions: Revision,
    readonly tools: Tools,
    readonly settings: AdmissionSettings,
    private readonly cache: ParsedCache,
    private readonly names?: readonly string[],
  ) {}

  find<Result>(reader: Reader<Result>, wanted: string): Found<Result> | undefined {
    if (!allowsDefinition({ definitions: this.names }, wanted)) {
      throw new PawlError('FORBIDDEN', `${JSON.stringify(wanted)} is not among this caller's definitions.`);
    }
    const found = this.definitions.resolve(reader.kind as DefinitionKind, wanted);
    if (!found) return undefined;
    const key = `${reader.kind}:${found.ref}`;
    const results = this.cache.get(key) ?? new Map<Reader, unknown>();
    if (!results.has(reader)) results.set(reader, reader.parse(found.source, this.settings.defaults));
    this.cache.set(key, results);
    return { ref: found.ref, parsed: results.get(reader) as Result, staged: found.staged };
  }
}
