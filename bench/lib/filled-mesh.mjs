// Filling a mesh with runs, and comparing it with an empty one.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { repeat } from './lab.mjs';
import { until } from './processes.mjs';
import { median } from './report.mjs';

const GATED = {
  model: 'loop-1',
  approvalNamespaces: ['bench'],
  approvalMode: 'before',
  approvalTimeoutSeconds: 43_200,
  deadlineSeconds: 86_400,
};
const ROUNDS = 15;
const RUNS_A_ROUND = 400;

/** Each waits on an approval, with a timeout and a deadline. */
export async function addWaitingRuns(pawl, count) {
  await pawl.publishAgent('gated', GATED);
  const earlierCalls = await pawl.modelCalls();
  await repeat(count, 64, () =>
    pawl.begin('agent:run', { id: randomUUID(), agentRef: 'gated', prompt: 'Go.' }),
  );
  for (let calls = earlierCalls; calls < earlierCalls + count;) {
    const before = calls;
    await until(async () => assert.ok((calls = await pawl.modelCalls()) > before, 'The runs have stopped.'));
  }
  await until(async () => assert.equal(await pawl.metric('pawl_open_tasks'), count));
}

/** The two take turns, and turns at going first, since the machine's speed drifts. */
export async function throughputRatio(full, empty) {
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
