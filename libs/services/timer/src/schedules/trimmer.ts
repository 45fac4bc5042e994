import { Unavailable, type BrokerJournal, type Head } from '@pawl/ports';

/** Deletes the entries that a register's later ones have replaced. */
export class Trimmer {
  private trimmedTo = 0;
  private target?: number;

  constructor(
    private readonly journal: BrokerJournal,
    private readonly log: string,
  ) {}

  /** The journal refuses to trim ahead of the relay. A refused target is kept, since a busy relay never reaches the newest. */
  async trim({ position, sequence }: Head, signal: AbortSignal): Promise<void> {
    if (position < 2 || sequence === this.trimmedTo) return;
    this.target ??= sequence;
    try {
      await this.journal.trim(this.log, this.target, 0, signal);
    } catch (error) {
      if (error instanceof Unavailable) return;
      throw error;
    }
    this.trimmedTo = this.target;
    this.target = undefined;
  }
}
