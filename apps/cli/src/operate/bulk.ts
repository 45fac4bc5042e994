import type { RunQuery } from '@pawl/client';
import { PawlError } from '@pawl/kernel';
import type { Command } from 'commander';
import pLimit from 'p-limit';
import { withBriefConnection, type Connection } from '../connection/connection.ts';
import { FAILED } from '../exit.ts';
import { warnIfNoServices } from '../no-services-warning.ts';
import { print, say } from '../terminal/output.ts';
import { liveRuns, queryOf, withFilter, type FilterOptions } from './filter.ts';
import { RUN_ACTIONS, type RunAction } from './run-actions.ts';

interface Outcome {
  readonly id: string;
  /** Why the run was left as it is. */
  readonly skipped?: string;
  readonly error?: PawlError;
}

type Attempt = (id: string) => Promise<Outcome>;

const AT_ONCE = 8;

/** Adds a command that applies an action to the named runs, or to all that match a filter. */
export function addRunAction(group: Command, name: keyof typeof RUN_ACTIONS): void {
  const action = RUN_ACTIONS[name];
  withFilter(group.command(`${name} [id...]`))
    .description(`${action.description}, by id or by a filter`)
    .option('--dry-run', 'only say what would be done')
    .action(async (ids: string[], { dryRun = false, ...filter }: FilterOptions & { dryRun?: boolean }) => {
      const named = ids.length > 0;
      if (named === Object.keys(filter).length > 0) {
        const demand = `Name the runs to ${name}, or give a filter such as --ref or --incident`;
        throw new PawlError('INVALID_INPUT', `${demand}${named ? ', but not both' : ''}.`);
      }
      const outcomes = await withBriefConnection(dryRun ? [] : ['reducer'], async (connection) => {
        const attempt = attemptOf(connection, action, { dryRun, named });
        const all = named
          ? await pLimit(AT_ONCE).map(new Set(ids), attempt)
          : await attemptMatching(connection, { ...queryOf(filter), ...action.only }, attempt);
        const changed = all.find(isDone);
        if (changed && !dryRun && name === 'retry') await warnIfNoServices(connection, changed.id);
        return all;
      });
      report(outcomes, action, { dryRun, summary: ids.length !== 1 });
    });
}

function attemptOf(
  connection: Connection,
  action: RunAction,
  how: { dryRun: boolean; named: boolean },
): Attempt {
  return async (id) => {
    try {
      return { id, skipped: await connection.use((pawl) => action.apply(pawl, id, how)) };
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      return { id, error };
    }
  };
}

/** Parents go before their children, or a parent would act on the news that its child was cancelled. */
async function attemptMatching(
  connection: Connection,
  query: RunQuery,
  attempt: Attempt,
): Promise<Outcome[]> {
  const runs = await connection.use((pawl) => liveRuns(pawl, query));
  const roots = runs.filter(({ parentId }) => parentId === undefined);
  const children = runs.filter(({ parentId }) => parentId !== undefined).reverse();
  return [
    ...(await pLimit(AT_ONCE).map(roots, ({ id }) => attempt(id))),
    ...(await pLimit(1).map(children, ({ id }) => attempt(id))),
  ];
}

function isDone({ skipped, error }: Outcome): boolean {
  return skipped === undefined && error === undefined;
}

function report(
  outcomes: readonly Outcome[],
  { participle }: RunAction,
  { dryRun, summary }: { dryRun: boolean; summary: boolean },
): void {
  const done = dryRun ? `would be ${participle}` : participle;
  for (const { id, skipped, error } of outcomes) {
    if (error) say(summary ? `${id}: ${error.message}` : error.message, 'red');
    else print(`Run ${id} ${skipped ?? (dryRun ? done : `is ${done}`)}.`);
  }
  const changed = outcomes.filter(isDone).length;
  const failed = outcomes.filter(({ error }) => error).length;
  if (summary) print(`${changed} ${done}, ${outcomes.length - changed - failed} skipped, ${failed} failed.`);
  if (failed > 0) process.exitCode = FAILED;
}
