import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { get, hasCode } from '../api/request.ts';

export interface Process {
  readonly id: string;
  readonly host: string;
  readonly version: string;
  readonly services: readonly string[];
  readonly startedAt: string;
  readonly busy?: true;
}

export interface Queue {
  readonly name: string;
  readonly service: string;
  readonly lane?: string;
  readonly workers: number;
  readonly waiting: number;
  readonly inFlight: number;
  readonly throttled: number;
  readonly oldestAt?: string;
}

const REFETCH_MS = 3000;

export function useFleet(): UseQueryResult<{ processes: Process[]; queues: Queue[] }> {
  return useQuery({
    queryKey: ['fleet'],
    queryFn: () => get('/v1/fleet'),
    refetchInterval: ({ state }) => !hasCode(state.error, 'NOT_OFFERED') && REFETCH_MS,
  });
}
