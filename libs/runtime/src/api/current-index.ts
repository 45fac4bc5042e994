import type { Lists } from '@pawl/ports';
import type { BaseCore } from '../base-core.ts';

/**
 * The lists, once they hold all that is in the journal now. A list is complete, or it is refused as `Unavailable`.
 * A filter by a member of the context that is not a search key is `INVALID_INPUT`.
 */
export async function currentIndex({ index, indexer }: Pick<BaseCore, 'index' | 'indexer'>): Promise<Lists> {
  return (await indexer?.current()) ?? index;
}
