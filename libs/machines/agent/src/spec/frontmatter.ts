import type { Problem } from '@pawl/schema';

export interface Parts {
  /** From the start of the file, so that its lines are the file's lines. */
  readonly frontmatter: string;
  readonly body: string;
  /** The line of the closing `---`, after which the body starts. */
  readonly closingLine: number;
}

/** Splits a normalized source at its two `---` lines. */
export function splitFrontmatter(source: string): Parts | Problem {
  const lines = source.split('\n');
  const isFence = (line = ''): boolean => line.trimEnd() === '---';
  const opening = lines.findIndex((line) => line.trim() !== '');
  if (!isFence(lines[opening])) {
    const message = 'A spec starts with a line of ---, then its fields in YAML, then another line of ---.';
    return { line: 1, column: 1, message };
  }
  const closing = lines.findIndex((line, index) => index > opening && isFence(line));
  if (closing < 0) {
    const message = 'The frontmatter is never closed. Add a line of --- after the last field.';
    return { line: opening + 1, column: 1, message };
  }
  return {
    frontmatter: `${'\n'.repeat(opening + 1)}${lines.slice(opening + 1, closing).join('\n')}\n`,
    body: lines.slice(closing + 1).join('\n'),
    closingLine: closing + 1,
  };
}
