// One run of many tool calls, on a mesh with one reducer and on one with three.
import { inLab, repeat } from '../lib/lab.mjs';
import { EACH_ALONE } from '../lib/pawl.mjs';
import { FLAT } from '../lib/targets.mjs';

const figuresOf = (replicas) => [`KB a call, ${replicas}`, `reducer CPU ms a step, ${replicas}`];
const LAYOUTS = { 'one reducer': EACH_ALONE, 'three reducers': [...EACH_ALONE, 'reducer', 'reducer'] };

export const unit = 'tool calls';
export const sizes = [200, 2000];
export const targets = Object.fromEntries(
  Object.keys(LAYOUTS)
    .flatMap(figuresOf)
    .map((figure) => [figure, FLAT]),
);

export async function measure(calls) {
  const figures = {};
  for (const [replicas, processes] of Object.entries(LAYOUTS)) {
    const [stored, cpu] = figuresOf(replicas);
    await inLab(async (open) => {
      const pawl = await open({ processes });
      const reducers = pawl.members.filter(({ services }) => services === 'reducer');
      await repeat(64, 16, await pawl.agent(20));

      const run = await pawl.agent(calls);
      const before = { bytes: await pawl.storedBytes(), cpuMs: pawl.cpuMs(reducers) };
      await run();
      figures[cpu] = (pawl.cpuMs(reducers) - before.cpuMs) / (2 * calls + 1);
      figures[stored] = ((await pawl.storedBytes()) - before.bytes) / 1000 / calls;
    });
  }
  return figures;
}
