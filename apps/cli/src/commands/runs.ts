import type { PawlClient, Run } from '@pawl/client';
import { PawlError } from '@pawl/kernel';
import type { Command } from 'commander';
import { loadConfig } from '../config.ts';
import { Connection, read } from '../connection/connection.ts';
import { followInTerminal } from '../follow/follow-run.ts';
import { SERVICES } from '../launch.ts';
import { addRunAction } from '../operate/bulk.ts';
import { addDelete } from '../operate/erasure.ts';
import { queryOf, withFilter, type FilterOptions } from '../operate/filter.ts';
import { addFork } from '../operate/fork.ts';
import { addReplay } from '../operate/replay.ts';
import type { Queue } from '../show/fleet.ts';
import { printPage, withPaging, type ListOptions } from '../show/paging.ts';
import { describeRun, describeRuns } from '../show/run.ts';
import { describeSteps } from '../show/steps.ts';
import { print, printJson } from '../terminal/output.ts';

export function runs(program: Command): void {
  const group = program
    .command('runs')
    .description('list, show, watch, cancel, retry, fork, export, replay or delete runs');

  withFilter(withPaging(group.command('list')))
    .description('list runs, newest first')
    .action(async ({ json, ...query }: FilterOptions & ListOptions) => {
      printPage({ json }, await read((pawl) => pawl.runs.list(queryOf(query))), describeRuns);
    });

  group
    .command('show <id>')
    .description('show a run as it is now, and its steps')
    .option('--json', 'print the run, without its steps')
    .action(async (id: string, { json }: { json?: boolean }) => {
      if (json) printJson(await read((pawl) => pawl.runs.get(id)));
      else print(await read((pawl) => describeWithSteps(pawl, id)));
    });

  group
    .command('watch <id>')
    .description("show a run's history, and follow it to its answer")
    .option('--json', 'print the final run instead of its answer')
    .action(async (id: string, options: { json?: boolean }) => {
      const config = await loadConfig();
      await Connection.during({ config, services: SERVICES }, (connection) =>
        followInTerminal(connection, id, options),
      );
    });

  addRunAction(group, 'cancel');
  addRunAction(group, 'retry');
  addFork(group);

  group
    .command('export <id>')
    .description("print a run's journal as JSON, to keep or to replay")
    .action(async (id: string) => printJson(await read((pawl) => pawl.runs.journal(id))));

  addReplay(group);
  addDelete(group, 'run');
}

async function describeWithSteps(pawl: PawlClient, id: string): Promise<string> {
  const run = await pawl.runs.get(id);
  const journal = await pawl.runs.journal(id);
  return `${describeRun(run, await queuesFor(pawl, run))}\n\n${describeSteps(journal)}`;
}

/** The queues that a run waits on. There are none if the user may not see the fleet, or the host has none. */
async function queuesFor(pawl: PawlClient, { waitingOn }: Run): Promise<readonly Queue[]> {
  if (!waitingOn?.queues.length) return [];
  try {
    return (await pawl.fleet()).queues;
  } catch (error) {
    if (error instanceof PawlError) return [];
    throw error;
  }
}
