import { ownerOf } from '@pawl/ports';
import type { Evidence } from '../audit/evidence.ts';
import type { Holding } from '../audit/witness.ts';

/**
 * What the stores hold of each run now. Jobs, timers and dead letters are left to the check that none is left at all.
 * Tombstones stay by design, and so do a large value and a result that arrive after their deletion, as
 * docs/retention.md says.
 */
export function holdings({
  store,
  index,
  witness,
}: Pick<Evidence, 'store' | 'index' | 'witness'>): Holding[] {
  const stored = [...store.journal.stream.values()];
  const logs = new Set(witness.appends.map(({ log }) => log).filter((log) => log.startsWith('run.')));
  return [...logs].flatMap((log) => {
    const runId = log.slice('run.'.length);
    const own = stored.filter((entry) => entry.log === log);
    const retiredAt = own.find(({ position }) => position === 0)?.sequence ?? Infinity;
    const held = {
      'An entry': own.some(({ position }) => position > 0),
      'A large value': [...store.journal.blobs].some(
        ([key, { after }]) => key.startsWith(`${ownerOf(log)}.`) && after < retiredAt,
      ),
      'The result': [...store.answered].some(
        (subject) => subject.endsWith(`.${runId}`) && !witness.forgotten.has(subject),
      ),
      'The listing': index.listings.has(runId),
    };
    return Object.entries(held).flatMap(([what, isHeld]) => (isHeld ? [{ runId, what }] : []));
  });
}
