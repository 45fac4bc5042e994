import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { sleep } from '@pawl/ports';
import {
  decodePresence,
  decodeRollCall,
  encodePresence,
  encodeRollCall,
  presenceTopic,
  ROLL_CALL_TOPIC,
  Unreadable,
  type Presence,
} from '@pawl/protocol';
import type { Core } from '../core.ts';

const PATIENCE_MS = 1000;

/** A process that is alive. One that is `busy` is connected and did not answer, so this is what it said on joining. */
export type LiveProcess = Presence & { readonly busy?: true };

interface Listening {
  /** Whether these answers are all that the caller waits for. */
  readonly enough: (answers: readonly Presence[]) => boolean;
  /** How long to listen even then. */
  readonly leastMs?: number;
}

/**
 * Finds the live processes: those that answer, and those for which the broker vouches. How long it listens decides
 * only how fresh their figures are, and whether a worker that never joined the roster is found.
 */
export async function rollCall(
  core: Pick<Core, 'broker' | 'clock'>,
  listening: Listening,
): Promise<LiveProcess[]> {
  const [answers, entries = []] = await Promise.all([
    collectAnswers(core, listening),
    core.broker.roster?.list(),
  ]);
  const answered = new Set(answers.map(({ id }) => id));
  const silent = entries.flatMap(readEntry).filter(({ id }) => !answered.has(id));
  return [...answers, ...silent.map((presence) => ({ ...presence, busy: true as const }))];
}

/** An entry that is no presence was not written by a process, and must not hide those that were. */
function readEntry(entry: Uint8Array): Presence[] {
  try {
    return [decodePresence(entry)];
  } catch (error) {
    if (error instanceof Unreadable) return [];
    throw error;
  }
}

async function collectAnswers(
  { broker, clock }: Pick<Core, 'broker' | 'clock'>,
  { enough, leastMs = 0 }: Listening,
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
  { store }: Pick<Core, 'store'>,
  presence: () => Presence,
  signal: AbortSignal,
): Promise<void> {
  const stopListening = store.listen(ROLL_CALL_TOPIC, (body) => {
    const topic = presenceTopic(decodeRollCall(body));
    // A process that cannot reach the broker is rightly absent.
    store.dispatch([{ kind: 'signal', topic, body: encodePresence(presence()) }]).catch(() => undefined);
  });
  await once(signal, 'abort');
  stopListening();
}
