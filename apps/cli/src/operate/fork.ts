import { randomUUID } from 'node:crypto';
import type { ForkRequest, PawlClient } from '@pawl/client';
import { PawlError } from '@pawl/kernel';
import type { Command } from 'commander';
import { loadConfig } from '../config.ts';
import { Connection } from '../connection/connection.ts';
import { isPath, onlyDefinition } from '../definitions.ts';
import { followInTerminal } from '../follow/follow-run.ts';
import { jsonObject } from '../json-option.ts';
import { SERVICES } from '../launch.ts';
import { storeFile } from '../publication.ts';
import { wholeNumber } from '../show/paging.ts';

export function addFork(group: Command): void {
  group
    .command('fork <id>')
    .description('continue a run from one of its steps as a new run, and follow that')
    .requiredOption('--at <seq>', 'an event of the last step to keep; "runs show" lists them', wholeNumber)
    .option('--id <id>', "the new run's id; the same fork again follows the same run")
    .option('--ref <file-or-ref>', 'go on with this spec: a file, as a draft, or a ref such as refund@4')
    .option('--variables <json>', 'inputs to add or replace, as an object', jsonObject('--variables'))
    .option('--json', 'print the final run instead of its answer')
    .action(async (runId: string, { json, ...given }: ForkRequest & { json?: boolean }) => {
      const config = await loadConfig();
      const file =
        given.ref !== undefined && isPath(given.ref) ? await onlyDefinition(given.ref, config) : undefined;
      // Checked first, like the fork point below, so that a slip stores nothing.
      const { parseFork } = await import('@pawl/protocol');
      const fork = parseFork({ id: randomUUID(), ...given, ref: file?.ref ?? given.ref });

      await Connection.during({ config, services: SERVICES }, async (connection) => {
        if (file) await connection.use((pawl) => expectEvent(pawl, runId, fork.at));
        const ref = file ? await storeFile(connection, file, { stage: true }) : fork.ref;
        const { id } = await connection.use(({ runs }) => runs.fork(runId, { ...fork, ref }));
        await followInTerminal(connection, id, { json });
      });
    });
}

async function expectEvent({ runs }: PawlClient, runId: string, seq: number): Promise<void> {
  const { length } = await runs.events(runId);
  if (seq <= length) return;
  throw new PawlError(
    'INVALID_INPUT',
    `Run ${runId} has ${length} events, so it cannot be forked at ${seq}.`,
  );
}
