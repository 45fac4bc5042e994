import type { JetStreamManager } from '@nats-io/jetstream';
import { hasCode, INSUFFICIENT_STORAGE, isRefusal, SUBJECTS_OVERLAP } from './errors.ts';
import { ROSTER } from './streams.ts';

// NATS tells no ordinary client its `max_file_store`. It does say whether it could reserve a size for a stream, and it
// checks that before the stream's subjects. So an update whose subjects must be refused is a question with no effect.

/** It overlaps the subjects of the state, the timers and the blobs. */
const OVERLAPPING = 'pawl.*.size.probe';
const PRECISION = 1.01;
const LARGEST_BYTES = 2 ** 52;

/**
 * The bytes that the server has not promised to any stream, to within a hundredth. Nothing if it does not say.
 * An answer from before is confirmed with two questions, and a new one takes about a dozen.
 */
export async function findUnreservedBytes(
  manager: JetStreamManager,
  before?: number,
): Promise<number | undefined> {
  const fits = (bytes: number): Promise<boolean> => canReserve(manager, Math.ceil(bytes));
  try {
    if (before !== undefined && (await fits(before)) && !(await fits(before * PRECISION))) return before;
    if (await fits(LARGEST_BYTES)) return undefined;
    let [low, high] = [1, LARGEST_BYTES];
    while (high > low * PRECISION) {
      const middle = Math.sqrt(low * high);
      if (await fits(middle)) low = middle;
      else high = middle;
    }
    return Math.ceil(low);
  } catch (error) {
    // An account that bounds the size of each stream, for one, refuses before the server is asked.
    if (isRefusal(error)) return undefined;
    throw error;
  }
}

async function canReserve({ streams }: JetStreamManager, bytes: number): Promise<boolean> {
  const { subjects, max_bytes } = (await streams.info(ROSTER)).config;
  try {
    await streams.update(ROSTER, { subjects: [...subjects, OVERLAPPING], max_bytes: bytes });
  } catch (error) {
    if (hasCode(error, SUBJECTS_OVERLAP, INSUFFICIENT_STORAGE)) return hasCode(error, SUBJECTS_OVERLAP);
    throw error;
  }
  // All three streams were deleted this moment, and could not be made again with the subject taken.
  await streams.update(ROSTER, { subjects, max_bytes });
  return true;
}
