import { setImmediate } from 'node:timers/promises';
import MiniSearch from 'minisearch';
import { pieces } from './pieces.ts';
import { queryTerms, terms } from './terms.ts';

const PASSAGE_CHARS = 800;
/** After so many, the worker's other calls get their turn. */
const PASSAGES_AT_ONCE = 100;

/** What the index takes in Node's heap for each of these, as measured. A posting is one term in one passage. */
const BYTES = { char: 2, passage: 500, posting: 40, term: 800 };

export interface Hit {
  readonly path: string;
  /** Where the snippet starts in its document. */
  readonly offset: number;
  readonly snippet: string;
}

interface Passage extends Hit {
  readonly id: string;
  /** The path without its extension, on a document's first passage only. */
  readonly name?: string;
}

/** Ranks passages rather than documents, so that a hit in a long document shows the right part. */
export class PassageIndex {
  private readonly passages = new Map<string, Passage[]>();
  /** How many passages have each term. */
  private readonly termCounts = new Map<string, number>();
  private bytes = 0;
  private readonly index = new MiniSearch<Passage>({
    fields: ['name', 'snippet'],
    storeFields: ['path', 'offset', 'snippet'],
    tokenize: terms,
    searchOptions: {
      tokenize: queryTerms,
      boost: { name: 2 },
      prefix: (term) => term.length >= 4,
      fuzzy: (term) => (/^\p{L}{5,}$/u.test(term) ? 1 : false),
    },
  });

  /** `mostBytes` bounds its memory, by estimate. */
  constructor(private readonly mostBytes: number) {}

  /** Adds the whole document, or nothing if that does not fit. Says which. */
  async add(path: string, text: string): Promise<boolean> {
    const passages: Passage[] = [];
    for (const { offset, text: snippet } of pieces(text, PASSAGE_CHARS)) {
      const name = offset === 0 ? path.replace(/\.\w+$/, '') : undefined;
      const passage = { id: `${offset}:${path}`, path, offset, snippet, name };
      this.count(passage, 1);
      if (passages.push(passage) % PASSAGES_AT_ONCE === 0) await setImmediate();
      if (this.bytes <= this.mostBytes) continue;
      await inTurns(passages, (each) => this.count(each, -1));
      return false;
    }
    this.passages.set(path, passages);
    await inTurns(passages, (passage) => this.index.add(passage));
    return true;
  }

  async remove(path: string): Promise<void> {
    await inTurns(this.passages.get(path) ?? [], (passage) => {
      this.index.remove(passage);
      this.count(passage, -1);
    });
    this.passages.delete(path);
  }

  search(query: string, limit: number): Hit[] {
    return this.index
      .search(query)
      .slice(0, limit)
      .map((result) => {
        const { path, offset, snippet } = result as typeof result & Hit;
        return { path, offset, snippet };
      });
  }

  /** Counts a passage into the estimate, or out of it. */
  private count({ snippet, name = '' }: Passage, sign: 1 | -1): void {
    const distinct = new Set(terms(`${name} ${snippet}`));
    const termsBefore = this.termCounts.size;
    for (const term of distinct) {
      const count = (this.termCounts.get(term) ?? 0) + sign;
      if (count === 0) this.termCounts.delete(term);
      else this.termCounts.set(term, count);
    }
    this.bytes += sign * (BYTES.passage + snippet.length * BYTES.char + distinct.size * BYTES.posting);
    this.bytes += (this.termCounts.size - termsBefore) * BYTES.term;
  }
}

async function inTurns(passages: readonly Passage[], work: (passage: Passage) => void): Promise<void> {
  for (const [index, passage] of passages.entries()) {
    work(passage);
    if ((index + 1) % PASSAGES_AT_ONCE === 0) await setImmediate();
  }
}
