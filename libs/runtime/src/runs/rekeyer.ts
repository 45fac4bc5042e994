import type { Lists, RekeyableLists } from '@pawl/ports';
import { BatchRunner } from './batch-runner.ts';
import {
  addSearchKeys,
  BATCH,
  beingRebuilt,
  confinedTo,
  MOST_BATCHES,
  type ListKeeper,
  type RunSource,
} from './list-keeper.ts';
import { unionOf } from './search-keys.ts';

/** Keeps lists that are written with their entries. All that they can lack is a search key that was added later. */
export class Rekeyer implements ListKeeper {
  private readonly batches = new BatchRunner(async () => (await this.step()) || undefined);

  constructor(
    private readonly lists: RekeyableLists,
    private readonly core: RunSource & { readonly searchKeys: readonly string[] },
  ) {}

  async catchUp(batches: number): Promise<boolean> {
    return (await this.batches.run(batches)) ?? false;
  }

  /** Only a question about search keys waits until every run has them. */
  current(): Promise<Lists> {
    const { lists } = this;
    const complete = async (): Promise<void> => {
      if (!(await this.catchUp(MOST_BATCHES))) throw beingRebuilt();
    };
    return Promise.resolve(
      confinedTo(this.core.searchKeys, {
        runs: async (query) => {
          await (Object.keys(query.context ?? {}).length > 0 ? complete() : this.catchUp(1));
          return lists.runs(query);
        },
        usage: (range) => complete().then(() => lists.usage(range)),
        tasks: (query) => lists.tasks(query),
        watchers: (key) => lists.watchers(key),
        counts: () => lists.counts(),
      }),
    );
  }

  /** A listing keeps the keys that it has, so processes with different keys do not undo each other's work. */
  private step(): Promise<boolean> {
    const { searchKeys } = this.core;
    return this.lists.rekey(searchKeys, BATCH, (listings, had) =>
      addSearchKeys(this.core, listings, unionOf(had, searchKeys)),
    );
  }
}
