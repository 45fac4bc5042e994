import type { Erasure, ErasureOptions, PawlClient } from '@pawl/client';
import { PawlError } from '@pawl/kernel';
import type { Command } from 'commander';
import { withBriefConnection, type Connection } from '../connection/connection.ts';
import { FAILED, failWith } from '../exit.ts';
import { seconds } from '../number-option.ts';
import { print } from '../terminal/output.ts';

const WAIT_SECONDS = 60;

const KINDS = {
  run: {
    name: 'Run',
    description:
      'erase runs for good, with their descendants, their forks and the later runs of their conversations',
    erase: (pawl: PawlClient, id: string, options: ErasureOptions) => pawl.runs.delete(id, options),
  },
  conversation: {
    name: 'Conversation',
    description: 'erase conversations and their runs for good',
    erase: (pawl: PawlClient, id: string, options: ErasureOptions) => pawl.conversations.delete(id, options),
  },
};

export function withErasureWait(command: Command): Command {
  return command.option('--wait <time>', 'how long to wait for the end, 2m at most', seconds, WAIT_SECONDS);
}

/** In embedded mode with nothing running, the command brings the services that an erasure needs. */
export function withErasingConnection<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
  return withBriefConnection(['reducer', 'timer', 'inbox'], work);
}

/** A script must not take an erasure that is still pending for one that is done, so that is a failure. */
export function reportErasure(subject: string, { status }: Erasure): void {
  if (status === 'erased') {
    print(`${subject}: erased.`);
    return;
  }
  print(
    `${subject}: accepted, and not yet erased. It finishes while the timer service, a reducer and an inbox run.`,
  );
  process.exitCode = FAILED;
}

/** Adds the `delete` command of runs or of conversations. */
export function addDelete(group: Command, kind: keyof typeof KINDS): void {
  const { name, description, erase } = KINDS[kind];
  withErasureWait(group.command('delete <id...>'))
    .description(description)
    .action((ids: string[], { wait }: { wait: number }) =>
      withErasingConnection(async (connection) => {
        for (const id of new Set(ids)) {
          try {
            reportErasure(
              `${name} ${id}`,
              await connection.use((pawl) => erase(pawl, id, { waitSeconds: wait })),
            );
          } catch (error) {
            if (!(error instanceof PawlError)) throw error;
            failWith(error);
          }
        }
      }),
    );
}
