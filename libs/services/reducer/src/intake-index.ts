import type { Start } from '@pawl/kernel';
import type { Callers, IntakeMessage } from '@pawl/protocol';
import { KeyedMutex } from '@pawl/runtime';

/** What a start is looked up by. */
export type StartName = Pick<Start, 'id' | 'conversationId'>;

/** The index does not hear of what other reducers acknowledge, so it is built afresh after this many more messages. */
const MOST_MESSAGES = 20_000;

/** Remembers where the starts are in the intake's stream, so that a burst of them does not read it over and over. */
export class IntakeIndex {
  private readonly starts = new Map<number, StartName>();
  private readonly mutex = new KeyedMutex();
  /** Every message up to this one has been seen. */
  private last = { sequence: 0, at: -Infinity };
  /** How many messages it has seen since it was built. */
  private seen = 0;

  constructor(
    private readonly callers: Pick<Callers, 'before'>,
    private readonly nameOf: (message: IntakeMessage) => StartName | undefined,
  ) {}

  /** The wanted starts that came before a message and are not yet acknowledged, oldest first. */
  async *before(
    later: IntakeMessage,
    isWanted: (start: StartName) => boolean,
  ): AsyncGenerator<IntakeMessage> {
    const sequences = await this.mutex.run('', async () => {
      await this.readUpTo(later);
      return [...this.starts].flatMap(([at, start]) => (at < later.sequence && isWanted(start) ? at : []));
    });
    for (const sequence of sequences) {
      const message = await this.read(sequence);
      if (message) yield message;
      else this.forget({ sequence });
    }
  }

  /** Takes a message that needs nothing more from those after it. */
  forget({ sequence }: Pick<IntakeMessage, 'sequence'>): void {
    this.starts.delete(sequence);
  }

  private async readUpTo(later: IntakeMessage): Promise<void> {
    // A stream that was lost and made again counts from 1.
    const isNewStream = later.sequence <= this.last.sequence && later.at > this.last.at;
    if (isNewStream || this.seen > MOST_MESSAGES) {
      this.starts.clear();
      this.last = { sequence: 0, at: -Infinity };
    }
    const isBuilding = this.last.sequence === 0;
    if (later.sequence > this.last.sequence + 1)
      for await (const message of this.callers.before(later, this.last.sequence)) this.add(message);
    if (later.sequence > this.last.sequence) this.add(later);
    if (isBuilding) this.seen = 0;
  }

  private add(message: IntakeMessage): void {
    const start = this.nameOf(message);
    if (start) this.starts.set(message.sequence, { id: start.id, conversationId: start.conversationId });
    this.last = { sequence: message.sequence, at: message.at };
    this.seen++;
  }

  /** The message, unless it has been acknowledged. */
  async read(sequence: number): Promise<IntakeMessage | undefined> {
    for await (const message of this.callers.before({ sequence: sequence + 1 }, sequence - 1)) return message;
    return undefined;
  }
}
