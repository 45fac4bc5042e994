import type { PawlClient, RunQuery, RunSummary } from '@pawl/client';
import { RUN_STATUSES } from '@pawl/kernel';
import { InvalidArgumentError, Option, type Command } from 'commander';

export interface FilterOptions extends Omit<RunQuery, 'conversationId' | 'limit' | 'cursor'> {
  readonly conversation?: string;
}

const LARGEST_PAGE = 1000;

export function withFilter(command: Command): Command {
  return command
    .addOption(new Option('--status <status>', 'only runs with this status').choices(RUN_STATUSES))
    .option('--ref <ref>', 'only runs of this definition, or of this version of it')
    .option('--code <code>', 'only runs whose error or incident has this code')
    .option('--incident', 'only runs that show an incident')
    .option('--conversation <id>', 'only the runs of this conversation')
    .addOption(contextOption('only runs with this tenant or search key; may be repeated'))
    .option('--since <time>', 'only runs created at or after this ISO 8601 time')
    .option('--until <time>', 'only runs created before it');
}

/** `--context key=value`, gathered into one object. */
export function contextOption(description: string): Option {
  return new Option('--context <key=value>', description).argParser(
    (text: string, earlier: Record<string, string> | undefined) => {
      const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
      if (key === undefined)
        throw new InvalidArgumentError('It must be a key and its value, as in customer=c-7.');
      if (earlier && Object.hasOwn(earlier, key))
        throw new InvalidArgumentError('A run has one value for each key.');
      return { ...earlier, [key]: value };
    },
  );
}

export function queryOf({ conversation, ...rest }: FilterOptions): RunQuery {
  return { ...rest, conversationId: conversation };
}

/** The matching runs that have not ended, from every page, newest first. */
export async function liveRuns({ runs }: PawlClient, query: RunQuery): Promise<RunSummary[]> {
  const live: RunSummary[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await runs.list({ ...query, cursor, limit: LARGEST_PAGE });
    live.push(...page.items.filter(({ endedAt }) => endedAt === undefined));
    cursor = page.next;
  }
  return live;
}
