import { randomBytes } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { constants, inflateRawSync } from 'node:zlib';

/** How a journal entry begins on disk: its format version, and the tag of its time. */
const ENTRY = Buffer.from([0x08, 0x02, 0x10]);
/** An entry's deflated body begins within this many bytes. */
const HEADER_BYTES = 24;

/** A text that is nowhere by chance. */
export const marker = (name) => `${name}-${randomBytes(9).toString('hex')}`;

/** The markers that are in the files of a folder, as they are or inside a deflated entry, live or deleted. */
export async function markersIn(folder, markers, isSearched: (path: string) => boolean = () => true) {
  const found = new Set();
  for (const path of (await readdir(folder, { recursive: true })).filter(isSearched)) {
    const bytes = await readFile(join(folder, path)).catch((error) => {
      // A server removes a block once it is empty.
      if (!['EISDIR', 'ENOENT'].includes(error.code)) throw error;
      return Buffer.alloc(0);
    });
    for (const content of [bytes, ...inflatedEntries(bytes)])
      for (const each of markers) if (content.includes(each)) found.add(each);
  }
  return markers.filter((each) => found.has(each));
}

function* inflatedEntries(bytes) {
  for (let at = bytes.indexOf(ENTRY); at >= 0; at = bytes.indexOf(ENTRY, at + 1)) {
    for (let start = at + ENTRY.length; start < at + HEADER_BYTES; start++) {
      // The body is field 3, and its bytes are that message's field 1. Each tag is followed by a length.
      const isAfterLength = bytes[start - 1] < 0x80 && bytes.subarray(start - 4, start - 1).includes(0x0a);
      if (!isAfterLength) continue;
      try {
        yield inflateRawSync(bytes.subarray(start, start + 65_536), { finishFlush: constants.Z_SYNC_FLUSH });
      } catch {
        // No deflated stream begins here.
      }
    }
  }
}
