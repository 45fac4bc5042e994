import { findNonFinite, LIMITS, nestsDeeperThan } from '@pawl/kernel';
import { isMap, isNode, isScalar, isSeq, LineCounter, type Document } from 'yaml';
import type { z } from 'zod';
import { checkShape, type Path } from '../issues.ts';
import { MAX_PROBLEMS, type Problem } from '../problem.ts';
import { keepAsTyped } from './as-typed.ts';
import { keepDigits } from './scalars.ts';
import { parseSyntax, TOO_DEEP } from './syntax.ts';

/** Where a key or an item is written; for one that is absent, where its nearest parent is. */
export type Locate = (path: Path) => { line: number; column: number };

export type YamlResult<T> = { ok: true; value: T; locate: Locate } | { ok: false; problems: Problem[] };

const NOT_FINITE = 'YAML reads this as a number that is not finite. If it is text, put it in quotes.';

export function checkFileSize(source: string): Problem | undefined {
  const fits =
    source.length <= LIMITS.fileBytes && new TextEncoder().encode(source).length <= LIMITS.fileBytes;
  return fits ? undefined : { message: `The file is larger than ${LIMITS.fileBytes} bytes. Shorten it.` };
}

/**
 * Reads one YAML document as `schema` describes it. An empty document is an empty mapping.
 * A message that `schema` gives is the rest of a sentence that starts with the key's name.
 * Where `isText` says so, a number or a boolean is read as the text that was typed.
 */
export function readYaml<T>(
  source: string,
  schema: z.ZodType<T>,
  isText?: (path: Path) => boolean,
): YamlResult<T> {
  const oversized = checkFileSize(source);
  if (oversized) return refuse([oversized]);

  const lines = new LineCounter();
  const placeOf = (offset: number): ReturnType<Locate> => {
    const { line, col } = lines.linePos(offset);
    return { line, column: col };
  };
  const document = parseSyntax(normalizeSource(source), lines);
  if (Array.isArray(document)) {
    return refuse(document.map(({ offset, message }) => ({ ...placeOf(offset), message })));
  }

  if (isText) keepAsTyped(document.contents, isText);
  keepDigits(document);
  const value: unknown = document.toJS({ maxAliasCount: -1 }) ?? {};
  if (nestsDeeperThan(value, LIMITS.nesting)) return refuse([{ message: TOO_DEEP }]);

  const locate: Locate = (path) => placeOf(offsetOf(document, path));
  const checked = checkShape(schema, value);
  if ('issues' in checked)
    return refuse(checked.issues.map(({ path, message }) => ({ ...locate(path), message })));
  const path = findNonFinite(value);
  if (path) return refuse([{ ...locate(path), message: NOT_FINITE }]);
  return { ok: true, value: checked.value, locate };
}

/** Without a byte order mark and with `\n` for every line ending, so a file is the same wherever it was saved. */
export function normalizeSource(source: string): string {
  return source.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n');
}

function refuse(problems: Problem[]): YamlResult<never> {
  return {
    ok: false,
    problems: problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)).slice(0, MAX_PROBLEMS),
  };
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) && typeof step === 'number' ? node.items[step] : pair?.value;
    const written = pair?.key ?? node;
    if (isNode(written)) offset = written.range?.[0] ?? offset;
  }
  return offset;
}
