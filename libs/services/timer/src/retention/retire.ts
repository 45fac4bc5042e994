import { Unavailable, type Head } from '@pawl/ports';
import { encodeTombstone } from '@pawl/protocol';
import { markTickStarted, type Core } from '@pawl/runtime';

/** Ends a log at this head, unless that has been done. Throws if it has moved on, so that it is judged again. */
export async function retire(
  { broker: { journal }, values, clock }: Pick<Core, 'broker' | 'values' | 'clock'>,
  log: string,
  head: Head,
): Promise<void> {
  if (log.startsWith('run.')) await markTickStarted({ journal, values, clock }, log.slice('run.'.length));
  if (isRetired(head) || (await journal.retire(log, head, encodeTombstone(clock.now())))) return;
  if (!isRetired((await journal.read(log, head)).head))
    throw new Unavailable(`The log ${log} changed while it was about to expire.`);
}

function isRetired({ position, sequence }: Head): boolean {
  return position === 0 && sequence > 0;
}
