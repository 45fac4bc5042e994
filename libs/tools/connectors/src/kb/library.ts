import { readFile } from 'node:fs/promises';
import { LIMITS } from '@pawl/kernel';
import { LRUCache } from 'lru-cache';
import { PassageIndex, type Hit } from './passage-index.ts';
import { codeOf, scan, type DocumentFile } from './scan.ts';

type Content = { readonly text: string } | { readonly problem: string };
export type Document = Content & { readonly stamp?: string };

const RECENT_DOCUMENTS = 100;
const MIB = 1024 * 1024;
const INDEX_BYTES = 256 * MIB;

/** The documents of a folder. It opens only files that `scan` has found, so no path can lead outside. */
export class Library {
  /** What the last pass found. A document without a problem is in the index. */
  private readonly documents = new Map<string, { readonly stamp?: string; readonly problem?: string }>();
  private readonly index: PassageIndex;
  private readonly noRoom: string;
  /** By stamp, so that reading a long document page by page loads it once. */
  private readonly recentlyRead = new LRUCache<string, Document>({
    max: RECENT_DOCUMENTS,
    maxSize: 2 * LIMITS.valueBytes,
    sizeCalculation: (document) => 1 + ('text' in document ? document.text.length : 0),
  });
  private latest: Promise<unknown> = Promise.resolve();
  private waiting: Promise<void> | undefined;

  constructor(
    private readonly dir: string,
    indexBytes = INDEX_BYTES,
  ) {
    this.index = new PassageIndex(indexBytes);
    this.noRoom = `it does not fit in the search index of ${indexBytes / MIB} MiB, though it can be read`;
  }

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

  /** What a search could not look into, and why, in order of path. */
  skipped(): { path: string; problem: string }[] {
    return [...this.documents]
      .flatMap(([path, { problem }]) => (problem === undefined ? [] : [{ path, problem }]))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  private async update(): Promise<void> {
    const { files, skipped } = await scan(this.dir);
    let hasMadeRoom = false;
    for (const [path, { stamp, problem }] of this.documents) {
      if (stamp !== undefined && stamp === files.get(path)?.stamp) continue;
      hasMadeRoom ||= problem === undefined;
      await this.forget(path);
    }
    for (const [path, problem] of skipped) this.documents.set(path, { problem });

    // The smallest come first, so that one huge table never keeps a handbook out.
    const bySize = [...files].sort(([a, one], [b, other]) => one.bytes - other.bytes || (a < b ? -1 : 1));
    const indexed = bySize.filter(([path]) => this.isIndexed(path));
    for (const [path, file] of bySize) {
      const isDue =
        !this.documents.has(path) || (hasMadeRoom && this.documents.get(path)?.problem === this.noRoom);
      if (isDue) await this.add(path, file, indexed);
    }
  }

  /** Makes room, if need be, by taking larger documents off the end of `indexed`. They are then due again. */
  private async add(path: string, file: DocumentFile, indexed: [string, DocumentFile][]): Promise<void> {
    const document = await load(file);
    const { stamp } = document;
    if ('problem' in document) return void this.documents.set(path, document);
    while (!(await this.index.add(path, document.text))) {
      const [largest, { bytes }] = indexed.at(-1) ?? [path, file];
      if (bytes <= file.bytes) return void this.documents.set(path, { stamp, problem: this.noRoom });
      indexed.pop();
      await this.forget(largest);
    }
    this.documents.set(path, { stamp });
  }

  private isIndexed(path: string): boolean {
    const known = this.documents.get(path);
    return known !== undefined && known.problem === undefined;
  }

  private async forget(path: string): Promise<void> {
    this.documents.delete(path);
    await this.index.remove(path);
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
