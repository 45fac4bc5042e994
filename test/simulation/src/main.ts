import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { Command, InvalidArgumentError, Option } from 'commander';
import { Batch, describeFailure } from './batch.ts';
import { seedsFrom, simulate, WORKLOADS, type Result, type WorkloadName } from './simulate.ts';

interface Flags {
  readonly seed?: number;
  readonly count: number;
  readonly first: number;
  readonly threads: number;
  readonly workload?: WorkloadName;
}

const PROGRESS_EVERY = 1000;

if (isMainThread) await main();
else await work(workerData as number[]);

async function main(): Promise<void> {
  const { seed, count, first, threads, workload } = new Command('npm run simulate --')
    .description(
      "Runs Pawl's services through seeded faults on a virtual clock, and checks their invariants.",
    )
    .option('--count <n>', 'how many seeds to run', wholeNumber, 10_000)
    .option('--first <seed>', 'the first of them', wholeNumber, 1)
    .option('--threads <n>', 'how many to run at a time', wholeNumber, availableParallelism())
    .addOption(
      new Option('--workload <name>', 'run only the seeds that have it').choices(Object.keys(WORKLOADS)),
    )
    .addOption(
      new Option('--seed <seed>', 'run one seed, and print its trace')
        .argParser(wholeNumber)
        .conflicts(['count', 'first', 'workload']),
    )
    .parse()
    .opts<Flags>();

  const began = performance.now();
  const batch = new Batch();
  const record = (result: Result): void => {
    batch.add(result);
    if (result.violations.length > 0) console.log(describeFailure(result));
    if (batch.seeds % PROGRESS_EVERY === 0) console.log(`${batch.seeds} of ${count} seeds`);
  };
  if (seed === undefined) {
    const stride = Math.min(threads, count);
    const seeds = seedsFrom(first, count, workload);
    const shares = Array.from({ length: stride }, (_, n) => seeds.filter((_, index) => index % stride === n));
    await Promise.all(shares.map((share) => delegate(share, record)));
    for (const what of Object.keys(batch.reached).sort())
      console.log(`${String(batch.reached[what]).padStart(9)}  ${what}`);
  } else {
    record(await simulate(seed, { print: console.log }));
  }

  const hours = (batch.virtualMs / 3_600_000).toFixed(1);
  const seconds = ((performance.now() - began) / 1000).toFixed(1);
  console.log(
    `${batch.failures.length} of ${batch.seeds} seeds failed: ${batch.steps} steps, ${hours} virtual hours, ${seconds} s.`,
  );
  process.exitCode = batch.failures.length > 0 ? 1 : 0;
}

async function delegate(share: readonly number[], record: (result: Result) => void): Promise<void> {
  const worker = new Worker(new URL(import.meta.url), {
    workerData: share,
    resourceLimits: { maxYoungGenerationSizeMb: 192 },
  });
  let done = 0;
  try {
    for await (const [result] of on(worker, 'message')) {
      record(result as Result);
      if (++done === share.length) return;
    }
  } catch (cause) {
    const next = share[done] ?? 0;
    throw new Error(`Seed ${next} crashed. Reproduce it: npm run simulate -- --seed ${next}`, { cause });
  }
}

async function work(share: readonly number[]): Promise<void> {
  for (const seed of share) parentPort?.postMessage(await simulate(seed));
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text))
    throw new InvalidArgumentError('Give a whole number from 1 to 999999999.');
  return Number(text);
}
