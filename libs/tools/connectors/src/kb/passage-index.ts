import MiniSearch from 'minisearch';
import { pieces } from './pieces.ts';

const PASSAGE_CHARS = 800;

const ACCENTS = /[\u0300-\u036f]/g;
/** In scripts without spaces, each character is a term. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const WORD = /[\p{L}\p{M}\p{N}]+/gu;

/** MiniSearch favours passages that match many terms, so these would outweigh a question's subject. */
const FILLER = new Set(
  'a an and are be can do does for how i in is it my of on or the to we what when where which who with'.split(
    ' ',
  ),
);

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

  async add(path: string, text: string): Promise<void> {
    const passages = Array.from(pieces(text, PASSAGE_CHARS), ({ offset, text: snippet }) => ({
      id: `${offset}:${path}`,
      path,
      offset,
      snippet,
      ...(offset === 0 && { name: path.replace(/\.\w+$/, '') }),
    }));
    this.passages.set(path, passages);
    // In chunks, so that a long document does not hold up the worker's other calls.
    await this.index.addAllAsync(passages, { chunkSize: 100 });
  }

  remove(path: string): void {
    this.index.removeAll(this.passages.get(path) ?? []);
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
}

function terms(text: string): string[] {
  return (
    text.normalize('NFKD').replace(ACCENTS, '').toLowerCase().replace(UNSPACED, ' $& ').match(WORD) ?? []
  );
}

function queryTerms(query: string): string[] {
  const all = [...new Set(terms(query))];
  const telling = all.filter((term) => !FILLER.has(term));
  return telling.length > 0 ? telling : all;
}
