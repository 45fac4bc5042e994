/** Control characters other than tab and line feed, and the marks that reorder a line. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

/** Escapes control characters, so that a terminal shows them instead of acting on them. The escapes are JSON's, so JSON keeps its value. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Keeps text on one line, so that it cannot be mistaken for further lines of Pawl's output. */
export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}

/** One line of at most `width` characters. */
export function excerpt(text: string, width: number): string {
  if (text.length <= width) return oneLine(text);
  return `${oneLine(text.slice(0, width - 1).replace(/[\uD800-\uDBFF]$/, ''))}…`;
}

export function indent(text: string, columns: number): string {
  return text.replace(/^/gm, ' '.repeat(columns));
}

/** Rows in aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, column) =>
    Math.max(...cells.map((row) => row[column]?.length ?? 0)),
  );
  const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  '));
  return lines.map((line) => line.trimEnd()).join('\n');
}

/** Labels with their values, whose further lines stay in the values' column. Absent values are left out. */
export function fields(values: Readonly<Record<string, string | undefined>>): string {
  const present = Object.entries(values).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const width = Math.max(...present.map(([label]) => label.length)) + 2;
  return present.map(([label, value]) => label.padEnd(width) + indent(value, width).slice(width)).join('\n');
}

/** A `pawl` command about one id, ready to paste. */
export function commandFor(words: string, id: string): string {
  return `pawl ${words} ${id.startsWith('-') ? '-- ' : ''}${id}`;
}
