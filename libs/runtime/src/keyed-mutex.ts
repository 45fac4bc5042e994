import { TransientMap } from '@pawl/ports';

/** Runs the work that shares a key one piece at a time, in the order it came. */
export class KeyedMutex {
  private readonly last = new TransientMap<string, Promise<unknown>>();

  async run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turn = this.last.get(key)?.then(work, work) ?? work();
    this.last.set(key, turn);
    try {
      return await turn;
    } finally {
      if (this.last.get(key) === turn) this.last.delete(key);
    }
  }
}
