import { readFile } from 'node:fs/promises';
import { isJsonObject, LIMITS, messageOf, nestsDeeperThan, PawlError, safeParse } from '@pawl/kernel';
import { parseJson } from '@pawl/protocol';
import { z } from 'zod';
import { JOURNAL_FORMAT, JOURNAL_VERSION, type JournalDocument } from '../api/journal-document.ts';

/** A value of the greatest depth lies some levels inside an entry. */
const DEEPEST = 2 * LIMITS.nesting;
const EXPORT = 'Make one with "pawl runs export ID > FILE".';

const shape = z.object({
  version: z.int().min(1),
  runId: z.string(),
  entries: z
    .array(
      z.object({
        at: z.int(),
        snapshot: z.object({ seq: z.int() }).optional(),
        input: z.object({ type: z.string() }),
        events: z.array(z.object({ type: z.string(), data: z.object({}) })).min(1),
      }),
    )
    .min(1),
});

/** Reads an exported journal. Throws `INVALID_JOURNAL`. */
export async function readJournal(file: string): Promise<JournalDocument> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw invalidJournal(`Cannot read ${file} (${messageOf(error)}). Check the path.`);
  });
  let value: unknown;
  try {
    value = parseJson(bytes);
  } catch (error) {
    const reason = messageOf(error).replace(/\s+/g, ' ');
    throw invalidJournal(
      `${file} is cut off, or is not a journal: it is not JSON in UTF-8 (${reason}). ${EXPORT}`,
    );
  }
  return checkJournal(value, file);
}

/** Throws `INVALID_JOURNAL`, with a message that begins with `name`. */
export function checkJournal(value: unknown, name: string): JournalDocument {
  if (!isJsonObject(value) || value.format !== JOURNAL_FORMAT) {
    throw invalidJournal(`${name} is not a journal: it lacks "format": "${JOURNAL_FORMAT}". ${EXPORT}`);
  }
  if (typeof value.version === 'number' && value.version > JOURNAL_VERSION) {
    throw invalidJournal(
      `${name} is a journal of version ${value.version}, and this release reads up to ${JOURNAL_VERSION}. Upgrade Pawl.`,
    );
  }
  const damaged = (how: string): PawlError =>
    invalidJournal(`${name} is damaged: ${how}. Export the run again.`);
  if (nestsDeeperThan(value, DEEPEST)) throw damaged(`it nests deeper than ${DEEPEST} levels`);
  const [issue] = safeParse(shape, value).error?.issues ?? [];
  if (issue) throw damaged(`${z.core.toDotPath(issue.path)}: ${issue.message}`);

  const journal = value as unknown as JournalDocument;
  const [first] = journal.entries;
  if (!first?.snapshot && first?.events[0]?.type !== 'run.started')
    throw damaged('it does not begin with run.started');
  return journal;
}

export function invalidJournal(message: string): PawlError {
  return new PawlError('INVALID_JOURNAL', message);
}
