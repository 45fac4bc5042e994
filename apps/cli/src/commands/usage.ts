import type { Page, UsageGroup, UsageQuery } from '@pawl/client';
import type { Command } from 'commander';
import { read } from '../connection/connection.ts';
import { contextOption } from '../operate/filter.ts';
import { printPage, withPaging, type ListOptions } from '../show/paging.ts';
import { describeContext, describeUsage } from '../show/run.ts';
import { table } from '../terminal/text.ts';

export function usage(program: Command): void {
  withPaging(program.command('usage'))
    .description('show what the runs of each tenant used and cost')
    .option('--by <key>', 'group by this search key instead')
    .addOption(contextOption('only this tenant, or this value of a search key'))
    .option('--since <date>', 'only runs created on this date or later, in UTC')
    .option('--until <date>', 'only runs created before this date')
    .action(async ({ json, ...query }: UsageQuery & ListOptions) => {
      printPage({ json }, await read((pawl) => pawl.usage(query)), describeGroups);
    });
}

function describeGroups({ items }: Page<UsageGroup>): string {
  if (items.length === 0) return 'No usage.';
  return table([
    ['CONTEXT', 'RUNS', 'USAGE'],
    ...items.map(({ context, runs, usage }) => [
      describeContext(context) || '-',
      String(runs),
      describeUsage(usage),
    ]),
  ]);
}
