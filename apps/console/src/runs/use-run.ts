import type { Journal, Run, RunEvent } from '@pawl/client';
import { isEnding, type Run as Snapshot } from '@pawl/kernel';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';
import { get, path } from '../api/request.ts';
import { useRefresh } from '../api/use-refresh.ts';
import { useStream } from '../api/use-stream.ts';
import { extended } from './history.ts';
import type { Span } from './spans.ts';

export function useRun(id: string): UseQueryResult<Run> {
  return useQuery({ queryKey: ['runs', id], queryFn: () => get<Run>(path`/v1/runs/${id}`) });
}

/** A run's history, which grows as the run goes on. Each new event refetches what is shown of runs. */
export function useHistory(id: string): { events: readonly RunEvent[]; broken: boolean } {
  const [events, setEvents] = useState<readonly RunEvent[]>([]);
  const refresh = useRefresh('runs');
  const last = events.at(-1);
  const broken = useStream<RunEvent>(last && isEnding(last) ? undefined : path`/v1/runs/${id}/events`, {
    after: last?.seq,
    onMessages(heard) {
      setEvents((known) => extended(known, heard));
      refresh();
    },
  });
  return { events, broken };
}

/** The machine's state after the `missing` events that a history lacks. It is null if there are none. */
export function useStateBefore<State>(id: string, missing: number): UseQueryResult<State | null> {
  return useQuery({
    queryKey: ['state', id, missing],
    initialData: missing === 0 ? null : undefined,
    staleTime: Infinity,
    async queryFn() {
      if (missing === 0) return null;
      const { entries } = await get<Journal>(path`/v1/runs/${id}/journal`);
      const snapshot = entries.find((entry) => entry.snapshot?.seq === missing)?.snapshot;
      if (!snapshot) throw new Error('More of this history has just expired. Reload the page.');
      return (snapshot as Snapshot).state as State;
    },
  });
}

interface Piece {
  readonly effectId: string;
  readonly attempt: number;
  readonly offset: number;
  readonly text: string;
}

type Draft = Piece & { readonly end: number };

/** What the model has said so far in this attempt of a call. Pieces are not kept, so `…` stands for any that were missed. */
export function useLiveText(runId: string, call: Span | undefined): string {
  const [draft, setDraft] = useState<Draft>();
  useStream<Piece>(path`/v1/runs/${runId}/text`, {
    onMessages: (pieces) => setDraft((known) => pieces.reduce(extend, known)),
  });
  const attempt =
    1 + (call?.events.filter(({ type }) => type === 'call.deferred' || type === 'call.rerouted').length ?? 0);
  return draft && draft.effectId === call?.id && draft.attempt >= attempt ? draft.text : '';
}

function extend(draft: Draft | undefined, piece: Piece): Draft {
  // A call that is made again after a crash keeps its attempt, and starts from the beginning.
  const continues =
    draft?.effectId === piece.effectId && draft.attempt === piece.attempt && piece.offset >= draft.end;
  const { text, end } = continues ? draft : { text: '', end: 0 };
  return {
    ...piece,
    text: text + (piece.offset > end ? '…' : '') + piece.text,
    end: piece.offset + piece.text.length,
  };
}
