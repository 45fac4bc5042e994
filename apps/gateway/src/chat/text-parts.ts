import type { Chunk } from './chunks.ts';

/**
 * Writes a message's text, first from drafts and then from the journal. The protocol cannot take text back, so a part
 * that the journal will not bear out is ended with the mark `discarded`.
 */
export class TextParts {
  private count = 0;
  private open?: { readonly id: string; sent: string };

  /** A draft that is still catching up with what was sent, as after a retry, adds nothing yet. */
  draft(text: string): Chunk[] {
    return this.open?.sent.startsWith(text) ? [] : this.extendTo(text);
  }

  /** Ends the turn's text as the journal has it. */
  complete(text: string): Chunk[] {
    const chunks = this.extendTo(text);
    if (this.open) chunks.push({ type: 'text-end', id: this.open.id });
    this.open = undefined;
    return chunks;
  }

  discard(): Chunk[] {
    const { open } = this;
    this.open = undefined;
    return open ? [{ type: 'text-end', id: open.id, providerMetadata: { pawl: { discarded: true } } }] : [];
  }

  question(text: string): Chunk[] {
    const id = this.nextId();
    return [
      { type: 'text-start', id, providerMetadata: { pawl: { question: true } } },
      { type: 'text-delta', id, delta: text },
      { type: 'text-end', id },
    ];
  }

  private extendTo(text: string): Chunk[] {
    const chunks = text.startsWith(this.open?.sent ?? '') ? [] : this.discard();
    const delta = text.slice(this.open?.sent.length);
    if (delta === '') return chunks;
    if (!this.open) {
      this.open = { id: this.nextId(), sent: '' };
      chunks.push({ type: 'text-start', id: this.open.id });
    }
    this.open.sent = text;
    return [...chunks, { type: 'text-delta', id: this.open.id, delta }];
  }

  private nextId(): string {
    return `text-${++this.count}`;
  }
}
