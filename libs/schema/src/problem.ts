/** Something wrong in a file. Lines and columns count from 1. */
export interface Problem {
  line?: number;
  column?: number;
  message: string;
}

export const MAX_PROBLEMS = 20;

/** `file:line:column: message`, on one line and safe to print on a terminal. */
export function formatProblem(file: string, { line, column, message }: Problem): string {
  const place = [file, line, line && column].filter((part) => part !== undefined).join(':');
  return printable(`${place}: ${message}`);
}

/** The start of a text that someone else wrote, for quoting in a message. */
export function excerpt(text: string, limit: number): string {
  return printable(text.length > limit ? `${text.slice(0, limit - 1)}…` : text);
}

/** Spells out control characters, invisible ones and halves of surrogate pairs. */
function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cf}\p{Cs}\u00A0]/gu,
    (found) => `\\u{${found.codePointAt(0)?.toString(16) ?? ''}}`,
  );
}
