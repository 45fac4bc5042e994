import type { Entry, HistoryEvent } from '@pawl/kernel';
import { journalDocument } from '@pawl/runtime';
import { arrayPieces } from './json-pieces.ts';

/** A `Page` of events as JSON. It reads one event past the limit, which tells whether a page follows. */
export async function* pagePieces(
  events: AsyncIterable<HistoryEvent>,
  limit = Infinity,
): AsyncGenerator<string> {
  let next: string | null = null;
  async function* items(): AsyncGenerator<HistoryEvent> {
    let [count, lastSeq] = [0, 0];
    for await (const event of events) {
      if (count++ === limit) {
        next = String(lastSeq);
        return;
      }
      lastSeq = event.seq;
      yield event;
    }
  }
  yield '{"items":';
  yield* arrayPieces(items());
  yield `,"next":${JSON.stringify(next)}}`;
}

/** A `JournalDocument` as JSON. */
export async function* journalPieces(id: string, entries: AsyncIterable<Entry>): AsyncGenerator<string> {
  const { entries: _, ...header } = journalDocument(id, []);
  async function* exported(): AsyncGenerator<Entry> {
    for await (const entry of entries) yield* journalDocument(id, [entry]).entries;
  }
  yield `${JSON.stringify(header).slice(0, -1)},"entries":`;
  yield* arrayPieces(exported());
  yield '}';
}
