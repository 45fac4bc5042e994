import type { Definition, DefinitionSummary, Page } from '@pawl/client';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { get, path } from '../api/request.ts';
import { hasRole, useUser } from '../session/user.ts';

/** Fetches nothing for someone who may not read definitions. */
export function useDefinitions(): UseQueryResult<DefinitionSummary[]> {
  return useQuery({
    queryKey: ['definitions'],
    queryFn: async () => (await get<Page<DefinitionSummary>>('/v1/definitions')).items,
    enabled: hasRole(useUser(), 'viewer'),
  });
}

/** The current version, unless one is named. */
export function useDefinition(kind: string, name: string, version?: string): UseQueryResult<Definition> {
  const ref = version === undefined ? name : `${name}@${version}`;
  return useQuery({
    queryKey: ['definitions', kind, ref],
    queryFn: () => get<Definition>(path`/v1/definitions/${kind}/${ref}`),
  });
}
