import { useQueryClient } from '@tanstack/react-query';
import { useMemo } from 'react';

const PAUSE_MS = 250;

/** Gives a function that refetches the queries under a key. However often it is called, one refetch runs at a time. */
export function useRefresh(key: string): () => void {
  const queries = useQueryClient();
  return useMemo(() => coalesced(() => queries.invalidateQueries({ queryKey: [key] })), [queries, key]);
}

function coalesced(work: () => Promise<void>): () => void {
  let last = Promise.resolve();
  let queued = false;
  return () => {
    if (queued) return;
    queued = true;
    last = last.then(async () => {
      queued = false;
      await work();
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    });
  };
}
