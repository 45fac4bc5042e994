import { iso, PawlError } from '@pawl/kernel';
import type { DeadLetters, Page, Paging, StoredDeadLetter } from '@pawl/ports';
import type { BaseCore } from '../base-core.ts';
import { replayLetter, type ReplayCore, type ReplayOutcome } from '../jobs/replay-letter.ts';
import { KeyedMutex } from '../keyed-mutex.ts';
import { requireBroker } from '../require-broker.ts';

export interface DeadLetterSummary {
  readonly id: string;
  readonly at: string;
  readonly source: string;
  readonly reason: string;
  /** The length of the message. */
  readonly bytes: number;
}

export interface DeadLetterView extends DeadLetterSummary {
  /** The message as it came, in base64. */
  readonly body: string;
}

export interface DeadLetterReplay {
  readonly id: string;
  readonly outcome: ReplayOutcome;
}

/** The store gives letters with their bodies, and each may be as large as a value. */
const HELD_AT_ONCE = 10;

/** The messages that nothing could be done with. An unknown id is `DEAD_LETTER_NOT_FOUND`. */
export class DeadLettersApi {
  private readonly replays = new KeyedMutex();

  constructor(private readonly core: Pick<BaseCore, keyof ReplayCore>) {}

  /** Oldest first. */
  async list({ limit, cursor }: Paging): Promise<Page<DeadLetterSummary>> {
    const items: DeadLetterSummary[] = [];
    for (;;) {
      const page = await this.letters.list({
        limit: Math.min(limit - items.length, HELD_AT_ONCE),
        cursor,
      });
      items.push(...page.items.map(summarize));
      if (page.next === null || items.length >= limit) return { items, next: page.next };
      cursor = page.next;
    }
  }

  async get(id: string): Promise<DeadLetterView> {
    const letter = await this.letters.get(id);
    if (!letter) throw notFound(id);
    return { ...summarize(letter), body: Buffer.from(letter.body).toString('base64') };
  }

  async drop(id: string): Promise<void> {
    if (!(await this.letters.drop(id))) throw notFound(id);
  }

  /** The letter is dropped only once it is sent, so a failure in between leaves it to be replayed again. */
  replay(id: string): Promise<DeadLetterReplay> {
    return this.replays.run(id, async () => {
      const letter = await this.letters.get(id);
      if (!letter) throw notFound(id);
      const outcome = await replayLetter(requireBroker(this.core, 'dead letters'), letter);
      await this.letters.drop(id);
      return { id, outcome };
    });
  }

  private get letters(): DeadLetters {
    return requireBroker(this.core, 'dead letters').broker.deadLetters;
  }
}

function summarize({ id, at, source, reason, body }: StoredDeadLetter): DeadLetterSummary {
  return { id, at: iso(at), source, reason, bytes: body.length };
}

function notFound(id: string): PawlError {
  return new PawlError('DEAD_LETTER_NOT_FOUND', `There is no dead letter ${JSON.stringify(id)}.`);
}
