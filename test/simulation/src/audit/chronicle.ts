import type { Entry, Run } from '@pawl/kernel';
import { decodeEntry, Values } from '@pawl/protocol';
import type { World } from '../world.ts';
import { History } from './history.ts';

const RUN_LOG = 'run.';

/** Reads what the witness saw appended, past every link and every fault. */
export class Chronicle {
  readonly histories = new Map<string, History>();
  private readonly values: Values;
  private read = 0;

  constructor(private readonly world: World) {
    this.values = new Values({
      put: () => Promise.reject(new Error('The chronicle only reads.')),
      mark: () => Promise.resolve(0),
      get: (key) => Promise.resolve(world.witness.blobs.get(key) ?? new Uint8Array()),
    });
  }

  get all(): History[] {
    return [...this.histories.values()];
  }

  async catchUp(): Promise<void> {
    for (const { log, bytes, tick } of this.world.witness.appends.slice(this.read)) {
      this.read++;
      if (!log.startsWith(RUN_LOG)) continue;
      const id = log.slice(RUN_LOG.length);
      const history = this.histories.get(id) ?? new History(id);
      this.histories.set(id, history);
      const { prefix = [], ...entry } = await decodeEntry(this.values, bytes);
      for (const each of [...this.behind(prefix[0]), ...prefix, entry]) history.add(each, tick);
    }
  }

  /** The entries that a fork's snapshot stands for. */
  private behind(first: Entry | undefined): Entry[] {
    const snapshot = first?.snapshot as Run | undefined;
    const entries = this.histories.get(snapshot?.start.id ?? '')?.entries ?? [];
    return entries.slice(
      0,
      entries.findIndex((entry) => entry.snapshot?.seq === snapshot?.seq),
    );
  }
}
