import { readFile } from 'node:fs/promises';
import { LIMITS } from '@pawl/kernel';
import { LRUCache } from 'lru-cache';
import { PassageIndex, type Hit } from './passage-index.ts';
import { codeOf, scan, type DocumentFile } from './scan.ts';

type Content = { readonly text: string } | { readonly problem: string };
export type Document = Content & { readonly stamp?: string };

const RECENT_DOCUMENTS = 100;

/** The documents of a folder. It opens only files that `scan` has found, so no path can lead outside. */
export class Library {
  private readonly documents = new Map<string, Document>();
  private readonly index = new PassageIndex();
  /** By stamp, so that reading a long document page by page loads it once. */
  private readonly recentlyRead = new LRUCache<string, Document>({
    max: RECENT_DOCUMENTS,
    maxSize: 2 * LIMITS.valueBytes,
    sizeCalculation: (document) => 1 + ('text' in document ? document.text.length : 0),
  });
  private latest: Promise<unknown> = Promise.resolve();
  private waiting: Promise<void> | undefined;

  constructor(private readonly dir: string) {}

  /** Catches up with the folder. Callers who arrive during one pass share the next. */
  refresh(): Promise<void> {
    this.waiting ??= this.latest.then(() => {
      this.waiting = undefined;
      return this.update();
    });
    this.latest = Promise.allSettled([this.waiting]);
    return this.waiting;
  }

  /** One document as it is now. This costs the same however many others there are. */
  async read(path: string): Promise<Document | undefined> {
    const { files, skipped } = await scan(this.dir, path);
    const problem = skipped.get(path);
    if (problem !== undefined) return { problem };
    const file = files.get(path);
    if (!file) return undefined;
    const document = this.recentlyRead.get(file.stamp) ?? (await load(file));
    if (document.stamp !== undefined) this.recentlyRead.set(document.stamp, document);
    return document;
  }

  search(query: string, limit: number): Hit[] {
    return this.index.search(query, limit);
  }

  /** What a search could not look into, and why. */
  skipped(): { path: string; problem: string }[] {
    return [...this.documents].flatMap(([path, document]) =>
      'problem' in document ? [{ path, problem: document.problem }] : [],
    );
  }

  private async update(): Promise<void> {
    const { files, skipped } = await scan(this.dir);
    for (const [path, { stamp }] of this.documents) {
      if (stamp !== undefined && stamp === files.get(path)?.stamp) continue;
      this.documents.delete(path);
      this.index.remove(path);
    }
    for (const [path, problem] of skipped) this.documents.set(path, { problem });
    for (const [path, file] of [...files].sort(([a], [b]) => (a < b ? -1 : 1))) {
      if (this.documents.has(path)) continue;
      const document = await load(file);
      this.documents.set(path, document);
      if ('text' in document) await this.index.add(path, document.text);
    }
  }
}

/** A failure that may pass has no stamp, so the next pass tries again. */
async function load({ realPath, bytes, stamp }: DocumentFile): Promise<Document> {
  if (bytes > LIMITS.valueBytes) return { stamp, problem: `it is larger than ${LIMITS.valueBytes} bytes` };
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(realPath));
    return { stamp, text: text.replaceAll('\r\n', '\n') };
  } catch (error) {
    if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      return { stamp, problem: 'it is not saved as UTF-8' };
    return { problem: `it cannot be opened (${codeOf(error)})` };
  }
}
