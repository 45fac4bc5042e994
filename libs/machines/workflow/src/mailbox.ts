import { jsonSize, LIMITS, type Failure, type SignalInput } from '@pawl/kernel';
import type { Flow } from './state.ts';

/** How many signals wait for a node while its frame is busy elsewhere, and how large they are in all. */
export const MOST_MAIL = { count: 1000, bytes: LIMITS.valueBytes };

/** Refuses a signal for which a node that listens to it has no room. */
export function mailboxRefusal({ frames }: Flow, { uri, value = null }: SignalInput): Failure | undefined {
  const size = jsonSize(value, LIMITS.valueBytes);
  const full = frames
    .flatMap(({ listeners }) => listeners.filter((listener) => listener.uri === uri))
    .find(
      ({ mail }) =>
        mail.length >= MOST_MAIL.count ||
        mail.reduce((sum, { bytes }) => sum + bytes, size) > MOST_MAIL.bytes,
    );
  return (
    full && {
      code: 'MAILBOX_FULL',
      message: `At most ${MOST_MAIL.count} signals, of ${MOST_MAIL.bytes} bytes in all, can wait for the node ${full.node}. Send this again once it has taken some.`,
    }
  );
}
