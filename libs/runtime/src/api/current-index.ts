import { Unavailable, type Lists } from '@pawl/ports';
import type { BaseCore } from '../base-core.ts';

const MOST_BATCHES = 40;

/** The index, once it holds all that is in the journal now. A list is complete, or it is refused. */
export async function currentIndex({ index, indexer }: Pick<BaseCore, 'index' | 'indexer'>): Promise<Lists> {
  if (!indexer || (await indexer.catchUp(MOST_BATCHES))) return index;
  throw new Unavailable('The lists are being rebuilt from the journal. Try again shortly.');
}
