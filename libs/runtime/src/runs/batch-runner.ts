import { KeyedMutex } from '../keyed-mutex.ts';

/** Does a long job batch by batch. Callers take turns, so that one process never does a batch twice at once. */
export class BatchRunner<Result> {
  private readonly mutex = new KeyedMutex();

  /** `step` does one batch, and gives nothing while there is more to do. */
  constructor(private readonly step: () => Promise<Result | undefined>) {}

  /** Gives nothing if the job is not done within so many batches. */
  async run(batches: number): Promise<Result | undefined> {
    for (let batch = 0; batch < batches; batch++) {
      const result = await this.mutex.run('', this.step);
      if (result !== undefined) return result;
    }
    return undefined;
  }
}
