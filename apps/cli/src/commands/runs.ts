import type { PawlClient, Run, RunQuery } from '@pawl/client';
import { loadConfig } from '@pawl/config';
import { RUN_STATUSES } from '@pawl/kernel';
import { Option, type Command } from 'commander';
import { attend, keepStdoutForTheAnswer } from '../follow/see-through.ts';
import { hasCode } from '../has-code.ts';
import { SERVICES } from '../launch.ts';
import { briefly, Link, read } from '../link/link.ts';
import { printPage, withPaging, type ListOptions } from '../show/paging.ts';
import { describeRun, describeRuns } from '../show/run.ts';
import { print, printAs } from '../terminal/output.ts';

export function runs(program: Command): void {
  const group = program.command('runs').description('list, show, watch or cancel runs');

  withPaging(group.command('list'))
    .description('list runs, newest first')
    .addOption(new Option('--status <status>', 'only runs with this status').choices(RUN_STATUSES))
    .option('--ref <ref>', 'only runs of this definition, or of this version of it')
    .option('--code <code>', 'only runs that failed with this code')
    .option('--conversation <id>', 'only the runs of this conversation')
    .option('--since <time>', 'only runs created at or after this ISO 8601 time')
    .option('--until <time>', 'only runs created before it')
    .action(async ({ json, conversation, ...query }: RunQuery & ListOptions & { conversation?: string }) => {
      const page = await read((pawl) => pawl.runs.list({ ...query, conversationId: conversation }));
      printPage({ json }, page, describeRuns);
    });

  group
    .command('show <id>')
    .description('show a run as it is now')
    .option('--json', 'print the run')
    .action(async (id: string, options: { json?: boolean }) => {
      printAs(options, await read((pawl) => pawl.runs.get(id)), describeRun);
    });

  group
    .command('watch <id>')
    .description("show a run's history, and follow it to its answer")
    .option('--json', 'print the final run instead of its answer')
    .action(async (id: string, options: { json?: boolean }) => {
      const config = await loadConfig(process.env, process.cwd());
      keepStdoutForTheAnswer();
      await Link.during({ config, services: SERVICES }, (link) => attend(link, id, options));
    });

  group
    .command('cancel <id>')
    .description('cancel a run and its descendants')
    .action(async (id: string) => {
      const { status } = await briefly(['reducer'], (link) => link.use((pawl) => cancelTree(pawl, id)));
      print(status === 'cancelled' ? `Run ${id} is cancelled.` : `Run ${id} had already ${status}.`);
    });
}

/** Waits for the descendants too, since the only reducer may be the one that stops with this command. */
async function cancelTree(pawl: PawlClient, id: string): Promise<Run> {
  const descendants = await liveDescendants(pawl, await pawl.runs.get(id));
  const run = await pawl.runs.cancel(id);
  for (const descendant of descendants) await pawl.runs.wait(descendant.id);
  return run;
}

async function liveDescendants(pawl: PawlClient, { waitingOn }: Run): Promise<Run[]> {
  const descendants: Run[] = [];
  for (const id of waitingOn?.children ?? []) {
    try {
      const child = await pawl.runs.get(id);
      descendants.push(child, ...(await liveDescendants(pawl, child)));
    } catch (error) {
      // A child that has yet to start is cancelled as it starts.
      if (!hasCode(error, 'RUN_NOT_FOUND')) throw error;
    }
  }
  return descendants;
}
