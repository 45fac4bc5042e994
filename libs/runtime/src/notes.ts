import type { Json } from '@pawl/kernel';
import { Unavailable, type Blobs } from '@pawl/ports';
import { blobKey, jsonBytes, parseJson } from '@pawl/protocol';

/** Small facts about a run that are looked up by name and are no part of its state. As its blobs, they expire with it. */
export class Notes {
  constructor(
    private readonly blobs: Blobs,
    private readonly runId: string,
  ) {}

  /** A name must always be given the same value. */
  write(name: readonly string[], value: Json = true): Promise<void> {
    return this.blobs.put(this.keyOf(name), jsonBytes(value));
  }

  /** Gives nothing if there is no such note. */
  async read(name: readonly string[]): Promise<Json | undefined> {
    try {
      return parseJson(await this.blobs.get(this.keyOf(name))) as Json;
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      return undefined;
    }
  }

  private keyOf(name: readonly string[]): string {
    return blobKey(this.runId, jsonBytes({ note: name }));
  }
}
