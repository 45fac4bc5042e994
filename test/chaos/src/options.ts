import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError, Option } from 'commander';

export interface Options {
  readonly embedded: boolean;
  readonly together: boolean;
  readonly partitions: boolean;
  readonly runs: number;
  readonly faults: number;
  readonly seed: string;
  readonly drainSeconds: number;
}

const RUNS_A_FAULT = 6;
const MOST = 100_000;

export function readOptions(): Options {
  const given = new Command('npm run chaos --')
    .description('Kills and pauses Pawl and its servers under load, then audits what became of every run.')
    .option('--embedded', 'try one process on SQLite, instead of the mesh', false)
    .addOption(
      new Option('--together', 'run every service in each of three processes')
        .default(false)
        .conflicts('embedded'),
    )
    .addOption(
      new Option('--partitions', 'also cut NATS nodes off, in network namespaces (needs Linux and root)')
        .default(false)
        .conflicts('embedded'),
    )
    .option('--runs <count>', 'how many runs to start', count, 1000)
    .option('--faults <count>', `how many faults (default: one for ${RUNS_A_FAULT} runs)`, count)
    .option('--seed <text>', 'decides the runs and the faults, but not their timing', String(randomInt(1e9)))
    .option('--drain-seconds <count>', 'how long runs get to end after the last fault', count, 300)
    .parse()
    .opts<Omit<Options, 'faults'> & Partial<Options>>();
  return { faults: Math.ceil(given.runs / RUNS_A_FAULT), ...given };
}

function count(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MOST) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MOST}.`);
}
