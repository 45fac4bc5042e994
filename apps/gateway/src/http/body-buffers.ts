import { LIMITS } from '@pawl/kernel';
import { HTTP_LIMITS } from './limits.ts';

/** Collects what is kept of a body as it arrives. It never holds more than `LIMITS.valueBytes`. */
export interface BodyBuffer {
  /** How large the body may be as it is sent. */
  readonly mostBytes: number;
  add(chunk: Buffer): void;
  /** Nothing if what had to be kept was too large. */
  finish(): Buffer | undefined;
}

export class WholeBody implements BodyBuffer {
  readonly mostBytes = LIMITS.valueBytes;
  private readonly chunks: Buffer[] = [];

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
  }

  finish(): Buffer {
    return Buffer.concat(this.chunks);
  }
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/**
 * Keeps a JSON object, and of the list under one of its keys only the last item. The other items are neither held nor
 * parsed, so no limit on values applies to them. Whether what is kept is JSON is for its parser to say.
 */
export class LastItemOnly implements BodyBuffer {
  readonly mostBytes = HTTP_LIMITS.chatBodyBytes;
  private place: 'before' | 'item' | 'after' = 'before';
  private readonly chunks = { before: [] as Buffer[], item: [] as Buffer[], after: [] as Buffer[] };
  private readonly bytes = { before: 0, item: 0, after: 0 };
  private depth = 0;
  private inString = false;
  private isEscaped = false;
  /** The start of the outer object's latest string. Where a list opens, that is its key. */
  private lastString = '';

  constructor(private readonly key: string) {}

  add(chunk: Buffer): void {
    let from = 0;
    for (let at = 0; at < chunk.length && this.place !== 'after'; at++) {
      const byte = chunk[at] ?? 0;
      if (this.inString) this.readString(byte);
      else if (byte === QUOTE) {
        this.inString = true;
        this.lastString = '';
      } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        this.depth++;
        if (this.depth !== 2 || byte !== OPEN_LIST || this.lastString !== this.key) continue;
        this.keep(chunk.subarray(from, (from = at + 1)));
        this.place = 'item';
      } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
        this.depth--;
        if (this.depth !== 1 || this.place !== 'item') continue;
        this.keep(chunk.subarray(from, (from = at)));
        this.place = 'after';
      } else if (byte === COMMA && this.depth === 2 && this.place === 'item') {
        this.chunks.item = [];
        this.bytes.item = 0;
        from = at + 1;
      }
    }
    this.keep(chunk.subarray(from));
  }

  finish(): Buffer | undefined {
    const { before, item, after } = this.chunks;
    return this.fits ? Buffer.concat([...before, ...item, ...after]) : undefined;
  }

  private get fits(): boolean {
    const { before, item, after } = this.bytes;
    return before + item + after <= LIMITS.valueBytes;
  }

  /** An item that is too large is only counted, since a later one may yet take its place. */
  private keep(part: Buffer): void {
    this.bytes[this.place] += part.length;
    if (this.fits) this.chunks[this.place].push(part);
  }

  private readString(byte: number): void {
    if (byte === QUOTE && !this.isEscaped) this.inString = false;
    else if (this.depth === 1 && this.lastString.length <= this.key.length)
      this.lastString += String.fromCharCode(byte);
    this.isEscaped = byte === BACKSLASH && !this.isEscaped;
  }
}
