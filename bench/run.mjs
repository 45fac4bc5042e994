// Usage: node run.mjs [options] [peer[:variant] | ./adapter.mjs[:variant]]...   (see README.md)
import { fork } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { firstMessage } from './lib/processes.mjs';
import { MACHINE, median, round, table } from './lib/report.mjs';

const PEERS = ['plain', 'pawl', 'restate', 'dbos', 'langgraph', 'temporal'];
const DEFAULTS = {
  seconds: 10,
  concurrency: 64,
  long: 200,
  latency: 0,
  repeat: 1,
  port: 16000,
  out: 'results.json',
};
const COLUMNS = {
  'runs/s': 'runsPerSecond',
  'p50 ms': 'p50Ms',
  'p99 ms': 'p99Ms',
  'CPU ms/run': 'cpuMsPerRun',
  'long s': 'longSeconds',
  'long MB': 'longMegabytes',
  'noise %': 'noisePercent',
};
const TARGETS = [
  { row: 'pawl:embedded', beside: 'restate', least: 1.5, most: 0.5 },
  { row: 'pawl:all', beside: 'restate:nofsync', least: 1.5, most: 0.6 },
  { row: 'pawl:split', beside: 'restate:nofsync', least: 1, most: 1 },
  { row: 'pawl:synced', beside: 'restate', least: 1.1, most: 0.8 },
];
const TIMEOUT_MS = 10 * 60_000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, value]) => [name, { type: 'string', default: `${value}` }]),
  ),
});
const { out, ...numbers } = values;
const settings = Object.fromEntries(Object.entries(numbers).map(([name, value]) => [name, Number(value)]));
for (const [name, value] of Object.entries(settings))
  if (!(value >= 0)) throw new Error(`--${name} needs a number`);

/** The rows that one argument stands for: the variant it names, or all of the adapter's. */
async function expand(argument) {
  const [name, only] = argument.split(':');
  const adapter = (PEERS.includes(name) ? new URL(`peers/${name}.mjs`, import.meta.url) : pathToFileURL(name))
    .href;
  const { variants = { default: {} } } = await import(adapter);
  if (only && !variants[only])
    throw new Error(`${name} has the variants ${Object.keys(variants).join(', ')}`);
  return (only ? [only] : Object.keys(variants)).map((key) => ({
    name: parse(name).name + (key === 'default' ? '' : `:${key}`),
    adapter,
    variant: variants[key],
    samples: [],
  }));
}

const abort = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => abort.abort());

/** One measurement, with a fresh model server, load generator, peer and data directory. */
async function sample({ adapter, variant }) {
  const root = mkdtempSync(join(tmpdir(), 'agent-loop-'));
  const [dir, logFile] = [join(root, 'data'), join(root, 'log')];
  chmodSync(root, 0o711);
  mkdirSync(dir);
  const log = openSync(logFile, 'a');
  const options = { stdio: ['ignore', log, log, 'ipc'], detached: true, timeout: TIMEOUT_MS };
  const children = [];
  const stop = () => children.map(({ child, exited }) => (child.kill(), exited));
  function start(file, args) {
    const child = fork(new URL(file, import.meta.url), args, options);
    children.push({ child, exited: once(child, 'exit') });
    return firstMessage(child);
  }
  abort.signal.onabort = stop;

  const { port, latency } = settings;
  const job = { ...settings, adapter, variant, dir, port: port + 1, modelUrl: `http://127.0.0.1:${port}/v1` };
  const report = await start('model.mjs', [`--port=${port}`, `--latency=${latency}`])
    .then(() => start('lib/load.mjs', [JSON.stringify(job)]))
    .catch((error) => ({ error: error.message }));
  await Promise.all(stop());
  closeSync(log);
  if (report.error) console.error(readFileSync(logFile, 'utf8').slice(-4000));
  rmSync(root, { recursive: true, force: true });
  return report;
}

function summarize({ name, variant, samples }) {
  const error = samples.find((s) => s.error)?.error;
  if (error) return { name, error, samples };
  const medians = Object.fromEntries(
    Object.values(COLUMNS).map((key) => [key, median(samples.map((s) => s[key]))]),
  );
  return {
    name,
    fsync: variant.fsync,
    versions: samples[0].versions,
    ...medians,
    samples: samples.map((s) => ({ ...s, versions: undefined })),
  };
}

function figures(results) {
  const body = results.map((r) => [
    r.name,
    { true: 'yes', false: 'no' }[r.fsync] ?? '-',
    ...Object.values(COLUMNS).map((key) => (r.error ? 'failed' : `${round(r[key])}`)),
  ]);
  return table(['peer', 'fsync', ...Object.keys(COLUMNS)], body);
}

/** The targets whose two rows were both measured. */
function ratios(results) {
  const measured = new Map(results.filter((r) => !r.error).map((r) => [r.name, r]));
  const body = TARGETS.flatMap(({ row, beside, least, most }) => {
    const [ours, theirs] = [measured.get(row), measured.get(beside)];
    if (!ours || !theirs) return [];
    const [throughput, p50] = ['runsPerSecond', 'p50Ms'].map((key) => `${round(ours[key] / theirs[key])}`);
    return [[row, beside, throughput, `>= ${least}`, p50, `<= ${most}`]];
  });
  return body.length > 0 ? [table(['row', 'beside', 'runs/s', 'target', 'p50', 'target'], body)] : [];
}

const rows = (await Promise.all((positionals.length ? positionals : PEERS).map(expand))).flat();
for (let pass = 0; pass < settings.repeat; pass++) {
  for (const row of rows) {
    const report = await sample(row);
    if (abort.signal.aborted) process.exit(130);
    row.samples.push(report);
    console.error(`${row.name}: ${report.error ?? `${round(report.runsPerSecond)} runs/s`}`);
  }
}

const results = rows.map(summarize);
const json = JSON.stringify(
  { machine: MACHINE, settings, results },
  (_, v) => (typeof v === 'number' ? round(v) : v),
  2,
);
writeFileSync(out, `${json}\n`);
const versions = [...new Set(results.flatMap((r) => r.versions ?? []))].join(', ');
console.log([figures(results), ...ratios(results), `${MACHINE}\n${versions}`].join('\n\n'));
process.exitCode = results.some((r) => r.error) ? 1 : 0;
