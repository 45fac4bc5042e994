// Usage: node wide.mjs [feature | interface]... [options]   (see README.md)
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { EACH_ALONE, read, startPawl } from './lib/pawl.mjs';
import { spawn, stopAll, sum, treeCpu, until } from './lib/processes.mjs';
import { MACHINE, median, round, table } from './lib/report.mjs';
import { FEATURES } from './wide/features.mjs';
import { INTERFACES } from './wide/interfaces.mjs';
import { serveModel } from './wide/model.mjs';

const TOPOLOGIES = { embedded: {}, all: { mesh: true }, split: { mesh: true, processes: EACH_ALONE } };
const FIGURES = { latency: 'p50 ms', cpu: 'CPU ms/run', messages: 'NATS messages/run' };
const CONNECTOR = fileURLToPath(new URL('wide/connector.mjs', import.meta.url));
/** A row is measured in this many rounds over its interfaces, so that none of them always comes first. */
const ROUNDS = 2;

const { values: flags, positionals: names } = parseArgs({
  allowPositionals: true,
  options: {
    topology: { type: 'string', default: 'all' },
    size: { type: 'string', default: '' },
    seconds: { type: 'string', default: '0.5' },
    port: { type: 'string', default: '16500' },
  },
});
const topology = TOPOLOGIES[flags.topology];
if (!topology) throw new Error(`--topology must be one of ${Object.keys(TOPOLOGIES).join(', ')}.`);
const known = Object.keys({ ...FEATURES, ...INTERFACES });
const unknown = names.find((name) => !known.includes(name));
if (unknown) throw new Error(`There is no feature or interface ${unknown}. There are ${known.join(', ')}.`);

/** Those that the arguments name, or else all. */
function chosen(all) {
  const named = Object.entries(all).filter(([name]) => names.includes(name));
  return named.length > 0 ? named : Object.entries(all);
}

/** Makes runs one at a time for so many seconds, and at least one. */
async function sample(runOnce, seconds, meter) {
  const before = await meter();
  const times = [];
  while (times.length === 0 || sum(times) < seconds * 1000) {
    const start = performance.now();
    await runOnce();
    times.push(performance.now() - start);
  }
  const after = await meter();
  return { times, cpu: after.cpu - before.cpu, messages: after.messages - before.messages };
}

/** The figures of each interface. The first round only warms up. */
async function measureRow(runOnce, doors, meter) {
  const samples = new Map(doors.filter(({ absent }) => !absent).map((door) => [door, []]));
  for (let pass = 0; pass <= ROUNDS; pass++) {
    for (const [door, taken] of pass % 2 ? [...samples].reverse() : samples)
      taken.push(await sample(() => runOnce(door), Number(flags.seconds) / ROUNDS, meter));
  }
  return doors.map((door) => {
    if (door.absent) return door;
    const taken = samples.get(door).slice(1);
    const times = taken.flatMap((each) => each.times);
    const perRun = (figure) => sum(taken.map((each) => each[figure])) / times.length;
    return { latency: median(times), cpu: perRun('cpu'), messages: perRun('messages') };
  });
}

async function measure(pawl, natsPort) {
  const places = { url: pawl.members[0].url, natsUrl: topology.mesh && `nats://127.0.0.1:${natsPort}` };
  const meter = async () => ({
    cpu: sum([...pawl.members, ...pawl.servers].map(({ pid }) => treeCpu(pid))),
    messages: topology.mesh ? JSON.parse(await read(`http://127.0.0.1:${natsPort + 1}/varz`)).in_msgs : 0,
  });
  const doors = [];
  const rows = [];
  try {
    for (const [, open] of chosen(INTERFACES)) doors.push(await open(pawl, places));
    for (const [feature, { sizes, prepare }] of chosen(FEATURES)) {
      for (const [label, size] of Object.entries(sizes).filter(([label]) => label.includes(flags.size))) {
        console.error(`${feature}, ${label}`);
        const runOnce = await prepare(pawl, `${feature}-${rows.length}`, size);
        rows.push({ label: `${feature}, ${label}`, cells: await measureRow(runOnce, doors, meter) });
      }
    }
    return rows;
  } finally {
    for (const door of doors) await door.close?.();
  }
}

function print(rows) {
  for (const [figure, title] of Object.entries(FIGURES)) {
    if (figure === 'messages' && !topology.mesh) continue;
    const body = rows.map(({ label, cells }) => {
      const best = Math.min(...cells.map((cell) => cell[figure] ?? Infinity));
      const shown = (value) => `${round(value)} (${(value === best ? 1 : value / best).toFixed(1)}×)`;
      return [label, ...cells.map((cell) => cell.absent ?? shown(cell[figure]))];
    });
    console.log(`${table([title, ...chosen(INTERFACES).map(([name]) => name)], body)}\n`);
  }
  console.log(`${MACHINE}, topology ${flags.topology}, load ${round(loadavg()[0])}`);
}

const root = mkdtempSync(join(tmpdir(), 'pawl-wide-'));
const logFile = join(root, 'log');
const log = openSync(logFile, 'a');
const port = Number(flags.port);
const model = await serveModel(port);
let pawl;
try {
  pawl = await startPawl({
    ...topology,
    dir: join(root, 'data'),
    port: port + 1,
    modelUrl: `http://127.0.0.1:${port}/v1`,
    settings: { connectors: [CONNECTOR] },
    spawn: (command, args, options) => spawn(command, args, { ...options, stdio: ['ignore', log, log] }),
    until,
  });
  print(await measure(pawl, port + 1));
} catch (error) {
  console.error(readFileSync(logFile, 'utf8').slice(-4000));
  throw error;
} finally {
  await pawl?.stop();
  await stopAll();
  model.close();
  closeSync(log);
  rmSync(root, { recursive: true, force: true });
}
