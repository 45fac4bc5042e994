import { useQuery } from '@tanstack/react-query';
import { planesOf, type Plane } from './planes.ts';

/** Nothing while the file is being read. One that cannot be read has no diagram. */
export function usePlanes(source: string): Plane[] | undefined {
  return useQuery({
    queryKey: ['planes', source],
    queryFn: () => planesOf(source).catch(() => []),
    staleTime: Infinity,
  }).data;
}
