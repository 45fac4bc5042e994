import { clearLine, createInterface, cursorTo } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { InexactJsonError } from '@pawl/schema';
import { withOutputHeld } from './output.ts';

/** Long enough to read what the terminal has buffered. */
const DISCARD_MS = 50;

export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/**
 * Asks until `read` accepts a line. Gives nothing at the end of the input, or when the signal takes the
 * question away. What was typed before the question appeared is no answer to it.
 */
export function ask<T>(
  prompt: string,
  read: (line: string) => T | undefined,
  signal: AbortSignal,
): Promise<T | undefined> {
  return withOutputHeld(async () => {
    process.stdin.setRawMode(true).resume();
    await sleep(DISCARD_MS);

    const lines = createInterface({ input: process.stdin, output: process.stderr, prompt, signal });
    // In raw mode, Ctrl-C is a key like any other.
    lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
    try {
      lines.prompt();
      for await (const line of lines) {
        try {
          const answer = read(line);
          if (answer !== undefined) return answer;
        } catch (error) {
          if (!(error instanceof InexactJsonError)) throw error;
          process.stderr.write(`${error.message}\n`);
        }
        lines.prompt();
      }
      cursorTo(process.stderr, 0);
      clearLine(process.stderr, 0);
      return undefined;
    } finally {
      lines.close();
    }
  });
}
