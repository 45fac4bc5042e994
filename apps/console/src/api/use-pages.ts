import type { Page } from '@pawl/client';
import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';
import { get, type Query } from './request.ts';

export type Pages<Item> = UseInfiniteQueryResult<Item[]>;

/** A list of the API, page by page. `query` is asked anew for each fetch, so it may depend on the time. */
export function usePages<Item>(
  queryKey: readonly unknown[],
  url: string,
  query: () => Query,
  refetchInterval?: number,
): Pages<Item> {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam: cursor }) => get<Page<Item>>(url, { ...query(), cursor }),
    initialPageParam: '',
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    refetchInterval,
  });
}
