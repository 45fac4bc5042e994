import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { sleep } from '@pawl/broker';
import {
  decodePresence,
  decodeRollCall,
  encodePresence,
  encodeRollCall,
  presenceTopic,
  ROLL_CALL_TOPIC,
  type Presence,
} from '@pawl/protocol';
import type { Core } from './core.ts';

const PATIENCE_MS = 1000;

/**
 * Finds the live processes by asking, so none is stored, none goes stale, and an idle fleet sends nothing.
 * It listens for a second, or only for `leastMs` once those that have answered are `enough`.
 */
export async function rollCall(
  { broker, clock }: Pick<Core, 'broker' | 'clock'>,
  { enough, leastMs = 0 }: { enough: (present: readonly Presence[]) => boolean; leastMs?: number },
): Promise<Presence[]> {
  const id = randomUUID();
  const present: Presence[] = [];
  const complete = new AbortController();
  const stopListening = broker.listen(presenceTopic(id), (body) => {
    present.push(decodePresence(body));
    if (enough(present)) complete.abort();
  });
  try {
    await broker.dispatch([{ kind: 'signal', topic: ROLL_CALL_TOPIC, body: encodeRollCall(id) }]);
    await new Promise<void>((resolve) => clock.after(leastMs, resolve));
    await sleep(clock, PATIENCE_MS - leastMs, complete.signal);
    return present;
  } finally {
    stopListening();
  }
}

/** Answers for this process until the signal aborts. */
export async function answerRollCalls(
  { broker }: Pick<Core, 'broker'>,
  presence: () => Presence,
  signal: AbortSignal,
): Promise<void> {
  const stopListening = broker.listen(ROLL_CALL_TOPIC, (body) => {
    const topic = presenceTopic(decodeRollCall(body));
    // A process that cannot reach the broker is rightly absent.
    broker.dispatch([{ kind: 'signal', topic, body: encodePresence(presence()) }]).catch(() => undefined);
  });
  await once(signal, 'abort');
  stopListening();
}
