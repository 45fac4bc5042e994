import { styleText } from 'node:util';
import { escapeHidden } from '@pawl/kernel';
import { printable } from './text.ts';

export type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

/** What was said while a question is on the screen. */
let held: string[] | undefined;

/** Writes a result to stdout. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  print(escapeHidden(JSON.stringify(value, null, 2)));
}

/** Prints a value as JSON if that was asked for, and otherwise for a person. */
export function printAs<T>({ json }: { json?: boolean }, value: T, describe: (value: T) => string): void {
  if (json) printJson(value);
  else print(describe(value));
}

/** Writes progress or a problem to stderr. */
export function say(text: string, style?: Style): void {
  const safe = printable(text);
  const line = `${style ? styleText(style, safe, { stream: process.stderr }) : safe}\n`;
  if (held) held.push(line);
  else process.stderr.write(line);
}

/** Holds back other output during a question, so that nothing is printed between a task and its prompt. */
export async function withOutputHeld<T>(question: () => Promise<T>): Promise<T> {
  const lines: string[] = (held = []);
  try {
    return await question();
  } finally {
    held = undefined;
    process.stderr.write(lines.join(''));
  }
}
