import { inspect } from 'node:util';
import type { Run } from '@pawl/client';
import { own, PawlError } from '@pawl/kernel';
import { CommanderError } from 'commander';
import { say } from './terminal/output.ts';
import { closeTracer } from './tracer.ts';

export const FAILED = 1;
const USAGE = 2;

/** The errors that a change to the command line, a definition or the configuration mends. */
const USAGE_CODES =
  /^(INVALID_.*|RUN_ID_CONFLICT|CONVERSATION_CONFLICT|AGENT_SPEC_ERROR|DEFINITION_NOT_FOUND)$/;

/** By a workflow's status, whether a guard or a `halt` gave it. */
const WORKFLOW_EXITS = {
  stalled: 3,
  loop_detected: 3,
  refused: 5,
  exhausted: 7,
  exhausted_steps: 7,
  exhausted_tokens: 7,
  deadline: 7,
};

export function exitCodeOfRun({ type, status, output, error }: Run): number {
  if (status === 'completed') return 0;
  if (type !== 'workflow:run') return FAILED;
  if (!output) return USAGE_CODES.test(error?.code ?? '') ? USAGE : FAILED;
  return own<number>(WORKFLOW_EXITS, (output.halt_status ?? output.workflow_status) as string) ?? FAILED;
}

/** Reports an error and sets the exit code. Only a bug is shown with its stack. */
export function failWith(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : USAGE;
  } else if (error instanceof PawlError) {
    say(error.message, 'red');
    process.exitCode = USAGE_CODES.test(error.code) ? USAGE : FAILED;
  } else {
    say(inspect(error));
    process.exitCode = FAILED;
  }
}

/** A reader may leave early, as `head` does. Any other loss of the result is a failure. */
export function watchOutput(): void {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    if (code !== 'EPIPE') failWith(new PawlError('CANNOT_WRITE', `Cannot write the output: ${message}.`));
  });
}

/** Ends the process once its spans and its output are written. A connector may have left a timer or a socket open. */
export async function exit(): Promise<never> {
  await closeTracer();
  for (const stream of [process.stdout, process.stderr]) {
    await new Promise((flushed) => stream.write('', () => setImmediate(flushed)));
  }
  process.exit();
}
