import { readdir } from 'node:fs/promises';
import { posix } from 'node:path';
import { PawlError } from '@pawl/kernel';
import { z } from 'zod';
import { defineConnector, ToolError, type Connector } from '../define.ts';
import { Library } from './library.ts';
import { pieceAt } from './pieces.ts';
import { codeOf } from './scan.ts';

const PAGE_CHARS = 20_000;
const SKIPPED_SHOWN = 10;

/** Checks the folder now, and reads it at the first search. */
export async function kbConnector({ dir }: { readonly dir: string }): Promise<Connector> {
  await readdir(dir).catch((cause: unknown) => {
    throw new PawlError(
      'INVALID_CONFIG',
      `kb.dir is ${dir}, which is not a folder that can be read (${codeOf(cause)}). Create it, or correct kb.dir.`,
      { cause },
    );
  });
  const library = new Library(dir);

  return defineConnector({
    namespace: 'kb',
    operations: {
      search: {
        description: 'Searches the knowledge base. Returns the best passages, each with its path and offset.',
        input: z.strictObject({
          query: z.string().min(1).max(1000).describe('Words that the passage is likely to contain.'),
          limit: z.int().min(1).max(20).default(5),
        }),
        readOnly: true,
        async run({ query, limit }) {
          await library.refresh();
          const skipped = library.skipped();
          return {
            results: library.search(query, limit),
            ...(skipped.length > 0 && { skipped: skipped.slice(0, SKIPPED_SHOWN) }),
            ...(skipped.length > SKIPPED_SHOWN && { moreSkipped: skipped.length - SKIPPED_SHOWN }),
          };
        },
      },
      read: {
        description: 'Reads a document of the knowledge base. If nextOffset comes back, read on from there.',
        input: z.strictObject({
          path: z.string().describe('A path from a search result.'),
          offset: z.int().min(0).default(0).describe('The character to start at.'),
        }),
        readOnly: true,
        run: ({ path, offset }) => readPage(library, posix.normalize(path.normalize()), offset),
      },
    },
  });
}

interface Page {
  readonly path: string;
  readonly text: string;
  readonly totalChars: number;
  readonly nextOffset?: number;
}

async function readPage(library: Library, path: string, offset: number): Promise<Page> {
  const document = await library.read(path);
  if (!document)
    throw new ToolError('KB_NOT_FOUND', `There is no document ${path}. Use a path from a search.`);
  if ('problem' in document)
    throw new ToolError('KB_UNREADABLE', `Cannot read ${path}: ${document.problem}.`);

  const text = pieceAt(document.text, offset, PAGE_CHARS);
  const totalChars = document.text.length;
  const end = offset + text.length;
  return { path, text, totalChars, ...(end < totalChars && { nextOffset: end }) };
}
