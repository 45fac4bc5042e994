import type { ChildRequests, Pending, Progress } from './effect.ts';
import type { RequestAnswered, RequestReceived } from './event.ts';
import type { RequestInput } from './input.ts';
import { IGNORED, type Reaction } from './reaction.ts';
import { findPending, type Run } from './run.ts';

const NO_REQUESTS: ChildRequests = { round: 0, seq: 0, requests: [] };

/** The round of a request that the run sends now. It is a new one if no earlier request is still open. */
export function roundOf(run: Run): number {
  return run.pending.find(({ kind }) => kind === 'request')?.round ?? run.seq;
}

/** A parent takes each request once, and only from a child that it still waits for. */
export function receiveRequest(run: Run, { child, effectId, round, seq, body }: RequestInput): Reaction {
  const asker = findPending(run, child);
  if (asker?.kind !== 'child') return IGNORED;
  const dialogue = asker.dialogue ?? NO_REQUESTS;
  if (round < dialogue.round || dialogue.requests.some(({ id }) => id === effectId)) return IGNORED;
  return {
    events: [{ type: 'request.received', data: { child, id: effectId, round, seq } }],
    next: { type: 'request', child, id: effectId, body },
  };
}

/** A new round shows that the child has all earlier answers, so they are forgotten. */
export function applyChildRequest(
  { dialogue = NO_REQUESTS }: Pending,
  { type, data }: RequestReceived | RequestAnswered,
): Partial<Progress> {
  if (type === 'request.answered') {
    const { id, outcome } = data;
    const requests = dialogue.requests.map((request) => (request.id === id ? { id, outcome } : request));
    return { dialogue: { ...dialogue, requests } };
  }
  const { id, round, seq } = data;
  const requests = [...(round === dialogue.round ? dialogue.requests : []), { id }];
  return { dialogue: { round, seq: Math.max(seq, dialogue.seq), requests } };
}
