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

const textTopic = (runId: string): string => `text.${runId}`;

/** Publishes the text of one model call in batches. Nothing waits for it, and nothing is stored. */
export class LiveText {
  private unsent = '';
  private offset = 0;
  private cancel?: () => void;

  constructor(
    private readonly ports: Pick<BasePorts, 'store' | 'callers' | 'clock'>,
    private readonly start: Start,
    private readonly call: Attempt,
  ) {}

  add(text: string): void {
    this.unsent += text;
    this.cancel ??= this.ports.clock.after(BATCH_MS, () => this.flush());
  }

  /** Half of a surrogate pair waits for the other. */
  flush(): void {
    this.cancel?.();
    this.cancel = undefined;
    for (;;) {
      const text = this.unsent.slice(0, PIECE_CHARS).replace(HALF_A_PAIR, '');
      if (text === '') return;
      this.publish(text.toWellFormed());
      this.unsent = this.unsent.slice(text.length);
      this.offset += text.length;
    }
  }

  private publish(text: string): void {
    const { store, callers, clock } = this.ports;
    const { runId, effectId, attempt } = this.call;
    const piece = { effectId, attempt, offset: this.offset, text };
    callers?.tell(this.start, { type: 'agent.text', at: iso(clock.now()), data: piece });
    // An outage loses the piece, and must not fail the call.
    store
      .dispatch([{ kind: 'signal', topic: textTopic(runId), body: encodeTextPiece(piece) }])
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
