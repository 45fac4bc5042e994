import { segment, type Connection } from './connection.ts';
import type { Definition, DefinitionSummary, Page } from './types.ts';

export interface Definitions {
  /** By kind, then by ref. */
  list(): Promise<DefinitionSummary[]>;
  /** Takes `name` for the current version, or `name@3`. Throws `DEFINITION_NOT_FOUND`. */
  get(kind: Definition['kind'], ref: string): Promise<Definition>;
}

export function httpDefinitions(connection: Connection): Definitions {
  return {
    list: async () => (await connection.json<Page<DefinitionSummary>>('GET', '/v1/definitions')).items,
    get: async (kind, ref) => connection.json('GET', `/v1/definitions/${segment(kind)}/${segment(ref)}`),
  };
}
