// A mesh and a model for one measurement of growth.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { EACH_ALONE, read, startPawl } from './pawl.mjs';
import { spawn, stopAll, sum, treeCpu, until } from './processes.mjs';
import { bytesIn } from './store.mjs';

const MODEL = fileURLToPath(new URL('../model.mjs', import.meta.url));
const FIRST_PORT = 16_100;
const PORTS_EACH = 20;

/** Gives `work` a function that opens a mesh, and ends every mesh afterwards. */
export async function inLab(work) {
  const root = mkdtempSync(join(tmpdir(), 'pawl-growth-'));
  const logFile = join(root, 'log');
  const log = openSync(logFile, 'a');
  const logged = (command, args, options) =>
    spawn(command, args, { ...options, stdio: ['ignore', log, log] });
  const opened = [];
  try {
    return await work(async (options) => {
      const place = {
        dir: join(root, `data-${opened.length}`),
        port: FIRST_PORT + PORTS_EACH * opened.length,
      };
      opened.push(await open({ ...options, ...place, spawn: logged }));
      return opened.at(-1);
    });
  } catch (error) {
    console.error(readFileSync(logFile, 'utf8').slice(-4000));
    throw error;
  } finally {
    await Promise.all(opened.map((pawl) => pawl.stop()));
    await stopAll();
    closeSync(log);
    rmSync(root, { recursive: true, force: true });
  }
}

async function open({ dir, port, spawn, latency = 0, processes = EACH_ALONE, settings }) {
  const model = `http://127.0.0.1:${port}`;
  spawn(process.execPath, [MODEL, `--port=${port}`, `--latency=${latency}`]);
  const modelCalls = async () => Number(await read(`${model}/calls`));
  await until(modelCalls);
  const options = { dir, port: port + 1, modelUrl: `${model}/v1`, spawn, until, processes, settings };
  const pawl = await startPawl({ ...options, mesh: true });
  return {
    ...pawl,
    modelCalls,
    storedBytes: () => sleep(500).then(() => bytesIn(dir)),
    cpuMs: (members = pawl.members) => sum(members.map(({ pid }) => treeCpu(pid))),
    /** Publishes an agent that calls the tool so many times, and gives a function that runs it once. */
    async agent(toolCalls, idOf = () => randomUUID()) {
      const name = `loop-${toolCalls}`;
      await pawl.publishAgent(name, { model: name });
      return async (index) => {
        const { output, error } = await pawl.finish('agent:run', {
          id: idOf(index),
          agentRef: name,
          prompt: 'Go.',
        });
        assert.equal(output?.text, 'done', error?.message);
      };
    },
    hasRun: async (id) =>
      (await fetch(`${pawl.members[0].url}/v1/runs/${id}`, { method: 'HEAD' })).status !== 404,
    /** The sum of a metric over all its labels and every process. */
    async metric(name) {
      const pages = await Promise.all(pawl.members.map(({ url }) => read(`${url}/metrics`)));
      const text = pages.join('\n');
      assert.ok(text.includes(`# TYPE ${name} `), `No process serves ${name}.`);
      const samples = text.matchAll(new RegExp(`^${name}(?:{.*})? (.+)$`, 'gm'));
      return sum([...samples].map(([, value]) => Number(value)));
    },
  };
}

/** Calls `work` so many times, `lanes` at a time, and gives the milliseconds that it took. */
export async function repeat(count, lanes, work) {
  const start = performance.now();
  let next = 0;
  await Promise.all(
    Array.from({ length: lanes }, async () => {
      while (next < count) await work(next++);
    }),
  );
  return performance.now() - start;
}
