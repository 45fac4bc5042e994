import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureServers } from '@pawl/servers';
import { fill } from './fill.ts';
import { startGateway, type Gateway } from './gateway.ts';
import { measure } from './measure.ts';
import { parkedJournal } from './parked-run.ts';
import { SEARCH_KEYS, STORES, type Store } from './stores.ts';

// `npm run bench:lists [-- sqlite|redis|postgres [runs]]`: exits 0 only if ten times the runs make no list more than twice as slow.

const MOST_RATIO = 2;
/** Pages have 50 items at 100,000 runs, and fewer in a shorter trial, so that the small store still fills them. */
const RUNS_FOR_EACH_ITEM = 2000;

const [only, count = '100000'] = process.argv.slice(2);
const RUNS = Number(count);
if (!(RUNS >= 10_000 && RUNS % 10_000 === 0))
  throw new Error('The number of runs must be a multiple of 10000.');
const stores = Object.entries(STORES).filter(([name]) => name === (only ?? name));
if (stores.length === 0) throw new Error(`Name one of ${Object.keys(STORES).join(', ')}, or none for all.`);

const now = Date.now();
const parked = await parkedJournal();
await ensureServers();

for (const [name, open] of stores) {
  const [small, large] = await Promise.all([serve(open, RUNS / 10), serve(open, RUNS)]);
  const measurements = await measure(small.url, large.url, now, RUNS / RUNS_FOR_EACH_ITEM).finally(() =>
    Promise.all([small.stop(), large.stop()]),
  );
  console.log(`\n${name}: median ms with ${RUNS / 10} runs, and with ${RUNS}`);
  const rows = measurements.map(({ list, items, smallMs, largeMs }) => {
    if (largeMs > MOST_RATIO * smallMs) process.exitCode = 1;
    return [
      list,
      { items, small: rounded(smallMs), large: rounded(largeMs), ratio: rounded(largeMs / smallMs) },
    ] as const;
  });
  console.table(Object.fromEntries(rows));
}
console.log(process.exitCode ? `A ratio is above ${MOST_RATIO}.` : `No ratio is above ${MOST_RATIO}.`);

async function serve(open: (folder: string) => Promise<Store>, runs: number): Promise<Gateway> {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-lists-'));
  const store = await open(folder);
  await fill(store.core, runs, parked, now);
  await store.core.close();
  await writeFile(join(folder, 'pawl.yaml'), JSON.stringify({ searchKeys: SEARCH_KEYS }));
  const gateway = await startGateway(folder, store.env);
  return {
    url: gateway.url,
    async stop() {
      await gateway.stop();
      await store.stop();
      await rm(folder, { recursive: true });
    },
  };
}

function rounded(value: number): number {
  return Number(value.toFixed(2));
}
