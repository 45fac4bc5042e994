import { every, type Clock, type Signals } from '@pawl/ports';

const OFFER_EVERY_MS = 500;

/** One process's part in a queue. */
export interface Taker {
  /** Whether it holds jobs that wait for a slot. */
  hasSurplus(): boolean;
  hasFreeSlot(): boolean;
  /** Gives half of its waiting jobs back to the queue. */
  shed(): void;
}

/**
 * Evens out the jobs that replicas have read ahead, until the returned function is called. One that has jobs waiting
 * says so, one with nothing to do answers, and the first gives half back. A signal that is lost only costs time.
 */
export function shareWork(
  { broker, clock }: { readonly broker: Signals; readonly clock: Clock },
  queue: string,
  taker: Taker,
): () => void {
  const [surplus, idle] = [`surplus.${queue}`, `idle.${queue}`];
  const send = (topic: string): void =>
    void broker.dispatch([{ kind: 'signal', topic }]).catch(() => undefined);
  let hasOffered = false;
  const stops = [
    every(clock, OFFER_EVERY_MS, () => {
      hasOffered = taker.hasSurplus();
      if (hasOffered) send(surplus);
    }),
    broker.listen(surplus, () => {
      if (!hasOffered && !taker.hasSurplus() && taker.hasFreeSlot()) send(idle);
    }),
    broker.listen(idle, () => {
      if (hasOffered) taker.shed();
    }),
  ];
  return () => stops.forEach((stop) => stop());
}
