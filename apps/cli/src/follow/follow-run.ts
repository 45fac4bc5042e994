import type { Run } from '@pawl/client';
import type { Connection } from '../connection/connection.ts';
import { exitCodeOfRun } from '../exit.ts';
import { answerOf, describeFailure, describeUsage } from '../show/run.ts';
import { exitCodeOf, nextSignal, type Signal } from '../signals.ts';
import { print, printJson, say } from '../terminal/output.ts';
import { commandFor, fields, indent, oneLine } from '../terminal/text.ts';
import { Approvals, terminalApprover, type Approver } from './approvals.ts';
import { Follower } from './follower.ts';

/** Enough for a quick tool to finish, and short enough to feel like Ctrl-C. */
const INTERRUPT_GRACE_MS = 1500;

/** Follows a run and sets the exit code by its end. Gives nothing if a signal comes first. */
export async function followToEnd(
  connection: Connection,
  id: string,
  approver: Approver,
  signalled: Promise<Signal>,
): Promise<Run | undefined> {
  const interruption = new AbortController();
  void signalled.then((signal) => interruption.abort(signal));
  try {
    await new Follower(connection, new Approvals(connection, approver), id).follow(interruption.signal);
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    process.exitCode = exitCodeOf(interruption.signal.reason as Signal);
    await connection.close(INTERRUPT_GRACE_MS);
    return undefined;
  }

  const run = await connection.use(({ runs }) => runs.get(id));
  process.exitCode = exitCodeOfRun(run);
  return run;
}

/** The verdict goes to stderr, and the answer or the whole run to stdout. */
export function printEnding(run: Run, { json }: { json?: boolean }): void {
  const { status, error, usage, output } = run;
  if (status === 'completed') say(`completed · ${describeUsage(usage)}`, 'green');
  else say(error ? `failed · ${oneLine(describeFailure(error))}` : status, 'red');

  if (json) printJson(run);
  else if (output) print(answerOf(run));
}

/** Shows a run to the person who asked for it. If they leave first, it says how to come back. */
export async function followInTerminal(
  connection: Connection,
  id: string,
  options: { json?: boolean },
): Promise<void> {
  const run = await followToEnd(connection, id, terminalApprover, nextSignal());
  if (run) printEnding(run, options);
  else await sayHowToReturn(connection, id);
}

async function sayHowToReturn(connection: Connection, id: string): Promise<void> {
  const state = (await connection.isOnlyProcess())
    ? 'is saved, and goes on when Pawl next runs here'
    : 'goes on';
  const ways = { follow: commandFor('runs watch', id), cancel: commandFor('runs cancel', id) };
  say(`\nThe run ${state}.\n${indent(fields(ways), 2)}`);
}
