import { PawlError } from '@pawl/kernel';

export const FAILED = 1;
export const USAGE = 2;

/** The errors that a change to the command line, a definition or the configuration mends. */
const USAGE_CODES = ['INVALID_CONFIG', 'INVALID_DEFINITION', 'INVALID_INPUT', 'RUN_ID_CONFLICT'];

export function exitCodeOf(error: unknown): number {
  return error instanceof PawlError && USAGE_CODES.includes(error.code) ? USAGE : FAILED;
}

/** Ends the process once its output is written. A connector may have left a timer or a socket open. */
export async function exit(): Promise<never> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  );
  process.exit();
}
