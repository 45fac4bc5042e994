import { Readable } from 'node:stream';
import { iso, type Start } from '@pawl/kernel';
import type { Signals } from '@pawl/ports';
import { decodeTextPiece, encodeTextPiece, type TextPiece } from '@pawl/protocol';
import type { Attempt } from '../jobs/jobs.ts';
import type { BasePorts } from '../ports.ts';

const BATCH_MS = 100;
/** Far below the size of a message, however the text is escaped. */
const PIECE_CHARS = 16_384;
/** A reader that is this many pieces behind misses the next ones. */
const BACKLOG = 1024;
const HALF_A_PAIR = /[\ud800-\udbff]$/;

export const textTopic = (runId: string): string => `text.${runId}`;
/** A reader that has missed some text asks on the first, and gets all of it again on the second. */
export const repeatRequestTopic = (runId: string): string => `text-wanted.${runId}`;
export const repeatedTextTopic = (runId: string): string => `text-repeated.${runId}`;

/** Publishes the text of one model call in batches. Nothing waits for it, and nothing is stored. */
export class LiveText {
  private sent = '';
  private unsent = '';
  private isRepeatWanted = false;
  private cancel?: () => void;
  private stopListening?: () => void;

  constructor(
    private readonly ports: Pick<BasePorts, 'store' | 'callers' | 'clock'>,
    private readonly start: Start,
    private readonly call: Attempt,
  ) {}

  add(text: string): void {
    this.unsent += text;
    this.scheduleBatch();
  }

  /** Publishes the rest. Call it when the model's call has ended. */
  flush(): void {
    this.cancel?.();
    this.stopListening?.();
    this.cancel = this.stopListening = undefined;
    this.publishUnsent();
  }

  private scheduleBatch(): void {
    this.cancel ??= this.ports.clock.after(BATCH_MS, () => {
      this.cancel = undefined;
      // Only now can a reader miss something, so a call that ends sooner costs no subscription.
      this.stopListening ??= this.listenForRequests();
      if (this.isRepeatWanted) this.repeat();
      this.publishUnsent();
    });
  }

  private listenForRequests(): (() => void) | undefined {
    try {
      return this.ports.store.listen(repeatRequestTopic(this.call.runId), () => {
        this.isRepeatWanted = true;
        this.scheduleBatch();
      });
    } catch {
      // The store is away, so the next batch tries again.
      return undefined;
    }
  }

  /** However many readers ask, a batch has the text once. */
  private repeat(): void {
    this.isRepeatWanted = false;
    for (const piece of this.piecesOf(this.sent, 0)) this.signal(repeatedTextTopic(this.call.runId), piece);
  }

  private publishUnsent(): void {
    const { callers, clock } = this.ports;
    for (const piece of this.piecesOf(this.unsent, this.sent.length)) {
      this.sent += piece.text;
      this.unsent = this.unsent.slice(piece.text.length);
      callers?.tell(this.start, { type: 'agent.text', at: iso(clock.now()), data: { ...piece } });
      this.signal(textTopic(this.call.runId), piece);
    }
  }

  /** Half of a surrogate pair at the end is left out, to wait for the other. */
  private *piecesOf(whole: string, offset: number): Generator<TextPiece> {
    const { effectId, attempt } = this.call;
    for (let at = 0; ;) {
      const text = whole.slice(at, at + PIECE_CHARS).replace(HALF_A_PAIR, '');
      if (text === '') return;
      yield { effectId, attempt, offset: offset + at, text: text.toWellFormed() };
      at += text.length;
    }
  }

  /** An outage loses the piece, and must not fail the call. */
  private signal(topic: string, piece: TextPiece): void {
    this.ports.store
      .dispatch([{ kind: 'signal', topic, body: encodeTextPiece(piece) }])
      .catch(() => undefined);
  }
}

/** The pieces of a run's text from this moment on, until `until` settles. */
export function hearText(
  signals: Signals,
  runId: string,
  until: () => Promise<unknown>,
): AsyncIterable<TextPiece> {
  const pieces = new Readable({ objectMode: true, read: () => undefined });
  const stopListening = signals.listen(textTopic(runId), (body) => {
    if (pieces.readableLength < BACKLOG) pieces.push(decodeTextPiece(body));
  });
  until()
    .finally(stopListening)
    .then(
      () => pieces.push(null),
      (error: unknown) => pieces.destroy(error as Error),
    );
  return pieces;
}
