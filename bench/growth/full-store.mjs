// A store with many finished runs, and a tenth as many that wait, beside an empty one.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { addWaitingRuns, throughputRatio } from '../lib/filled-mesh.mjs';
import { inLab, repeat } from '../lib/lab.mjs';
import { peakMegabytes } from '../lib/processes.mjs';
import { atLeast, atMost } from '../lib/targets.mjs';

/** The oldest runs are those of the main benchmark, so that expiry is timed on them. The rest have one entry each. */
const WHOLE_RUNS = 5000;
const ONE_STEP = { start: 'done', nodes: { done: { kind: 'halt', status: 'completed' } } };
const EXPIRY_WINDOW_MS = 60_000;

export const unit = 'finished runs';
export const sizes = [1_000_000];
export const targets = {
  'throughput beside an empty mesh': atLeast(0.85),
  'slowest restart, s': atMost(10),
  'runs expired for each one made': atLeast(1),
};

const oldId = (index) => `old-${index}`;

async function addFinishedRuns(pawl, count) {
  await repeat(WHOLE_RUNS, 64, await pawl.agent(4, oldId));
  await pawl.publish('one-step.json', JSON.stringify(ONE_STEP));
  await repeat(count - WHOLE_RUNS, 256, async () => {
    const { status, error } = await pawl.finish('workflow:run', {
      id: randomUUID(),
      workflowRef: 'one-step',
    });
    assert.equal(status, 'completed', error?.message);
  });
}

/** From the start of each service's new process until a new run has ended, and a deadline has been kept. */
async function slowestRestart(pawl) {
  const run = await pawl.agent(4);
  await pawl.publishAgent('late', { model: 'loop-1', approvalNamespaces: ['bench'], deadlineSeconds: 0.2 });
  const seconds = [];
  for (const member of pawl.members) {
    await member.kill();
    const start = performance.now();
    await member.start();
    await Promise.all([
      run(),
      pawl.finish('agent:run', { id: randomUUID(), agentRef: 'late', prompt: 'Go.' }),
    ]);
    seconds.push((performance.now() - start) / 1000);
  }
  return Math.max(...seconds);
}

/** Runs expire in the order in which they ended, which is nearly that of their numbers. */
async function countExpired(pawl) {
  let [low, high] = [0, WHOLE_RUNS];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (await pawl.hasRun(oldId(middle))) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Shortens the retention so that every finished run is due, while new runs are made as fast as they can be. */
async function expiredForEachMade(pawl) {
  const run = await pawl.agent(4);
  const timer = pawl.members.find(({ services }) => services === 'timer');
  await timer.kill();
  await timer.start({ streams: { retentionDays: 0.0005 } });
  const end = performance.now() + EXPIRY_WINDOW_MS;
  let [made, expired] = [0, 0];
  while (performance.now() < end && expired < WHOLE_RUNS) {
    await repeat(256, 64, run);
    made += 256;
    expired = await countExpired(pawl);
  }
  return expired / made;
}

export const measure = (count) =>
  inLab(async (open) => {
    const pawl = await open({});
    await addFinishedRuns(pawl, count);
    await addWaitingRuns(pawl, count / 10);
    return {
      'throughput beside an empty mesh': await throughputRatio(pawl, await open({})),
      'slowest restart, s': await slowestRestart(pawl),
      'runs expired for each one made': await expiredForEachMade(pawl),
      ...Object.fromEntries(
        pawl.servers.map(({ services, pid }) => [`${services}, peak MB`, peakMegabytes(pid)]),
      ),
    };
  });
