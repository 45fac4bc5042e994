import { messageOf } from '@pawl/kernel';
import type { Log } from '@pawl/ports';
import { exit, FAILED } from './exit.ts';
import { raise } from './signals.ts';
import { quietLog } from './terminal/logs.ts';

/** The error may have been the only thing that would have ended a call, so the wait for calls is short. */
const DRAIN_TIMEOUT_MS = 5000;
const MOST_CAUSES = 5;

let log = quietLog;
let stopping = false;

export function logStrayErrorsTo(target: Log): void {
  log = target;
}

/**
 * Connectors share the process, and can throw where no call catches it. What state that leaves is unknown,
 * so the process stops. It drains first: a call that returned would otherwise be made again, to the same end.
 */
export function stopAtStrayErrors(): void {
  process.on('uncaughtException', (error) => stop('An exception was thrown, and nothing caught it', error));
  process.on('unhandledRejection', (reason) =>
    stop('A promise was rejected, and nothing awaited it', reason),
  );
}

function stop(what: string, error: unknown): void {
  log.error(
    { error: messageOf(error), stack: error instanceof Error ? stackOf(error, MOST_CAUSES) : undefined },
    `${what}. Pawl stops, and its runs are kept. If this came from a connector, await or catch it there.`,
  );
  process.exitCode = FAILED;
  if (stopping) return;
  stopping = true;
  setTimeout(() => void exit(), raise('STRAY_ERROR') ? DRAIN_TIMEOUT_MS : 0);
}

/** Without the error's other properties, where HTTP clients keep a request's credentials. */
function stackOf(error: unknown, causes: number): string {
  if (!(error instanceof Error)) return messageOf(error);
  const own = error.stack ?? error.message;
  return error.cause === undefined || causes === 0
    ? own
    : `${own}\nCaused by: ${stackOf(error.cause, causes - 1)}`;
}
