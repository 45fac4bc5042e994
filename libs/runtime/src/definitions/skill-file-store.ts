import type { SkillFiles } from '@pawl/descriptor';
import type { FilePart } from '@pawl/kernel';
import type { Blobs } from '@pawl/ports';
import { blobKey, jsonBytes } from '@pawl/protocol';
import pLimit from 'p-limit';

/** One of a skill's other files, as lists show it. */
export interface ListedFile {
  readonly path: string;
  readonly bytes: number;
  /** Absent for text. */
  readonly mediaType?: string;
}

export interface StoredFile extends ListedFile {
  readonly blob: string;
}

/** The files of one version, ready to be stored. */
export interface PackedFiles {
  /** The key of the blob that lists them. The same files have the same key. */
  readonly manifest: string;
  write(): Promise<void>;
}

const PUTS_AT_ONCE = 8;

/**
 * Keeps skills' files as blobs that are named by their content, so versions and skills share them. A definition holds
 * only the key of its manifest, and a process reads a file only when it is asked for.
 */
export class SkillFileStore {
  constructor(
    private readonly blobs: Blobs,
    private readonly owner: string,
  ) {}

  pack(files: SkillFiles): PackedFiles {
    const contents = new Map<string, Uint8Array>();
    const add = (content: Uint8Array): string => {
      const key = blobKey(this.owner, content);
      contents.set(key, content);
      return key;
    };
    const stored = Object.entries(files)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, file]): StoredFile => {
        const isText = typeof file === 'string';
        const content = isText ? Buffer.from(file) : Buffer.from(file.data, 'base64');
        const mediaType = isText ? undefined : file.mediaType.toLowerCase();
        return { path, bytes: content.length, mediaType, blob: add(content) };
      });
    return {
      manifest: add(jsonBytes(stored)),
      write: async () => {
        await pLimit(PUTS_AT_ONCE).map(contents, ([key, content]) => this.blobs.put(key, content));
      },
    };
  }

  /** By path. */
  async list(manifest: string | undefined): Promise<StoredFile[]> {
    return manifest === undefined ? [] : (JSON.parse((await this.get(manifest)).toString()) as StoredFile[]);
  }

  async read({ path, mediaType, blob }: StoredFile): Promise<string | FilePart> {
    const content = await this.get(blob);
    return mediaType === undefined
      ? content.toString()
      : { type: 'file', mediaType, data: content.toString('base64'), name: path };
  }

  private async get(key: string): Promise<Buffer> {
    return Buffer.from(await this.blobs.get(key));
  }
}
