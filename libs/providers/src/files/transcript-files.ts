import { createHash } from 'node:crypto';
import { actualMediaType, filesIn, type FilePart, type Message } from '@pawl/kernel';
import { attachFiles, isReadable, type FileRules } from './attach.ts';

const DIGEST_CHARS = 16;
const digests = new WeakMap<FilePart, string>();

/**
 * The files of one request. When a provider refuses some, the turn that it gives without them records that, and
 * every later request leaves out the same ones. So a bad file is sent once, and signed reasoning keeps its prefix.
 */
export class TranscriptFiles {
  constructor(
    private readonly messages: readonly Message[],
    private readonly rules: FileRules,
  ) {}

  /** The transcript for an adapter, without the files that were refused before or are in `leftOut`. */
  render(leftOut: readonly string[]): readonly Message[] {
    if (!this.messages.some((message) => filesIn(message).length > 0)) return this.messages;
    const refused = this.findRefused(leftOut);
    // A turn that was given with a file in view is signed over it. Once the file is gone, the turn must be rebuilt.
    let rebuildBefore = 0;
    return this.messages.map((message, position) => {
      const own = refused[position] ?? new Map<FilePart, number>();
      rebuildBefore = Math.max(rebuildBefore, ...own.values());
      if (message.role !== 'assistant') return attachFiles(message, this.rules, new Set(own.keys()));
      return position < rebuildBefore
        ? { ...message, response: { ...message.response, raw: null } }
        : message;
    });
  }

  /** The files that the request shows, by the position of their message. */
  shown(): FilePart[][] {
    const refused = this.findRefused([]);
    return this.messages.map((message, position) =>
      filesIn(message).filter((file) => isReadable(file, this.rules) && !refused[position]?.has(file)),
    );
  }

  /**
   * What to leave out of a refused request, in the order to try. A provider seldom says which file it means.
   * The old ones go first: if all are too many together, leaving out the new ones would work too, and for ever.
   */
  suspects(): string[][] {
    const shown = this.shown();
    const sinceLastTurn = this.messages.findLastIndex(({ role }) => role === 'assistant') + 1;
    const [old, fresh] = [shown.slice(0, sinceLastTurn).flat(), shown.slice(sinceLastTurn).flat()];
    const largest = fresh.toSorted((a, b) => b.data.length - a.data.length).slice(0, 1);
    const documents = fresh.filter((file) => !actualMediaType(file).startsWith('image/'));
    const choices = [old, documents, largest, fresh, [...old, ...fresh]]
      .map((files) => [...new Set(files.map(digestOf))].sort())
      .filter((choice) => choice.length > 0);
    return [...new Map(choices.map((choice) => [choice.join(), choice])).values()];
  }

  /** For each message, its refused files, each with the position of the first turn that was given without it. */
  private findRefused(leftOut: readonly string[]): (Map<FilePart, number> | undefined)[] {
    const { messages, rules } = this;
    const refusedAt = new Map(leftOut.map((digest) => [digest, messages.length]));
    const found: Map<FilePart, number>[] = [];
    for (const [position, message] of [...messages.entries()].reverse()) {
      const record = message.role === 'assistant' ? message.response.refusedFiles : undefined;
      if (record?.model === rules.target.model)
        for (const digest of record.digests) refusedAt.set(digest, position);
      for (const file of refusedAt.size > 0 ? filesIn(message) : []) {
        const turn = refusedAt.get(digestOf(file));
        if (turn !== undefined) (found[position] ??= new Map()).set(file, turn);
      }
    }
    return found;
  }
}

/** Names a file by its content, since compaction moves the messages of a transcript. */
function digestOf(file: FilePart): string {
  const digest =
    digests.get(file) ?? createHash('sha256').update(file.data).digest('base64url').slice(0, DIGEST_CHARS);
  digests.set(file, digest);
  return digest;
}
