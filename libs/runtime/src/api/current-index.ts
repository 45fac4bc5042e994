import { Unavailable, type Index } from '@pawl/ports';
import type { Core } from '../core.ts';

const MOST_BATCHES = 40;

/** The index, once it holds all that is in the journal now. A list is complete, or it is refused. */
export async function currentIndex({ index, indexer }: Pick<Core, 'index' | 'indexer'>): Promise<Index> {
  if (await indexer.catchUp(MOST_BATCHES)) return index;
  throw new Unavailable('The lists are being rebuilt from the journal. Try again shortly.');
}
