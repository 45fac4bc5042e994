// Many runs that wait on an approval, each with a timeout and a deadline, beside a mesh that has none.
import { setTimeout as sleep } from 'node:timers/promises';
import { addWaitingRuns, throughputRatio } from '../lib/filled-mesh.mjs';
import { inLab } from '../lib/lab.mjs';
import { peakMegabytes, residentMegabytes } from '../lib/processes.mjs';
import { atLeast, atMost } from '../lib/targets.mjs';

const IDLE_MS = 10_000;

export const unit = 'waiting runs';
export const sizes = [10_000, 100_000];
export const targets = {
  'largest service while they wait, MB': atMost(300),
  'largest service, peak MB': atMost(300),
  'idle CPU of all six, % of a core': atMost(3),
  'throughput beside an empty mesh': atLeast(0.9),
};

async function idlePercent(pawl) {
  await sleep(IDLE_MS);
  const before = pawl.cpuMs();
  await sleep(IDLE_MS);
  return (100 * (pawl.cpuMs() - before)) / IDLE_MS;
}

export const measure = (count) =>
  inLab(async (open) => {
    const pawl = await open({});
    await addWaitingRuns(pawl, count);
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
