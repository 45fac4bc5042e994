// Many runs that wait on an approval, each with a timeout and a deadline, beside a mesh that has none.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { inLab, repeat } from '../lib/lab.mjs';
import { peakMegabytes, residentMegabytes, until } from '../lib/processes.mjs';
import { median } from '../lib/report.mjs';
import { atLeast, atMost } from '../lib/targets.mjs';

const GATED = {
  model: 'loop-1',
  approvalNamespaces: ['bench'],
  approvalMode: 'before',
  approvalTimeoutSeconds: 43_200,
  deadlineSeconds: 86_400,
};
const IDLE_MS = 10_000;
const ROUNDS = 15;
const RUNS_A_ROUND = 400;

export const unit = 'waiting runs';
export const sizes = [10_000, 100_000];
export const targets = {
  'largest service while they wait, MB': atMost(300),
  'largest service, peak MB': atMost(300),
  'idle CPU of all six, % of a core': atMost(3),
  'throughput beside an empty mesh': atLeast(0.9),
};

async function fill(pawl, count) {
  await pawl.publishAgent('gated', GATED);
  await repeat(count, 64, () =>
    pawl.begin('agent:run', { id: randomUUID(), agentRef: 'gated', prompt: 'Go.' }),
  );
  for (let calls = 0; calls < count;) {
    const before = calls;
    await until(async () => assert.ok((calls = await pawl.modelCalls()) > before, 'The runs have stopped.'));
  }
  await until(async () => assert.equal(await pawl.metric('pawl_open_tasks'), count));
}

async function idlePercent(pawl) {
  await sleep(IDLE_MS);
  const before = pawl.cpuMs();
  await sleep(IDLE_MS);
  return (100 * (pawl.cpuMs() - before)) / IDLE_MS;
}

/** The two take turns, and turns at going first, since the machine's speed drifts. */
async function throughputRatio(full, empty) {
  const [inFull, inEmpty] = [await full.agent(4), await empty.agent(4)];
  for (const run of [inFull, inEmpty]) await repeat(4 * RUNS_A_ROUND, 64, run);
  const ratios = [];
  while (ratios.length < ROUNDS) {
    const ms = new Map();
    for (const run of ratios.length % 2 ? [inFull, inEmpty] : [inEmpty, inFull])
      ms.set(run, await repeat(RUNS_A_ROUND, 64, run));
    ratios.push(ms.get(inEmpty) / ms.get(inFull));
  }
  return median(ratios);
}

export const measure = (count) =>
  inLab(async (open) => {
    const pawl = await open({});
    await fill(pawl, count);
    const idle = await idlePercent(pawl);
    const resident = Math.max(...pawl.members.map(({ pid }) => residentMegabytes(pid)));
    const ratio = await throughputRatio(pawl, await open({}));
    const peaks = [...pawl.members, ...pawl.servers].map(({ services, pid }) => [
      `${services}, peak MB`,
      peakMegabytes(pid),
    ]);
    return {
      ...Object.fromEntries(peaks),
      'largest service while they wait, MB': resident,
      'largest service, peak MB': Math.max(...pawl.members.map(({ pid }) => peakMegabytes(pid))),
      'idle CPU of all six, % of a core': idle,
      'throughput beside an empty mesh': ratio,
    };
  });
