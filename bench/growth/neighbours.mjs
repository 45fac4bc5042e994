// One tenant queues a batch. Behind it come its own high-priority runs, and another tenant's normal ones.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { inLab, repeat } from '../lib/lab.mjs';
import { atMost } from '../lib/targets.mjs';

const AGENT = 'loop-1';
const PROBES = 5;
const MODEL_MS = 100;

export const unit = 'queued runs';
export const sizes = [2000, 10_000];
export const targets = { 'high priority, over idle': atMost(3), 'second tenant, over idle': atMost(3) };

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export const measure = (runs) =>
  inLab(async (open) => {
    const pawl = await open({ latency: MODEL_MS });
    await pawl.publishAgent(AGENT, { model: AGENT });
    const startOf = (fields) => ({ id: randomUUID(), agentRef: AGENT, prompt: 'Go.', ...fields });
    const time = async (fields) => {
      const began = performance.now();
      const { output, error } = await pawl.finish('agent:run', startOf(fields));
      assert.equal(output?.text, 'done', error?.message);
      return performance.now() - began;
    };
    const batchRun = { context: { tenant: 'batch' } };
    await repeat(500, 32, () => time(batchRun));
    const idle = [];
    for (let n = 0; n < PROBES; n++) idle.push(await time({}));

    const [high, other, behind] = [[], [], []];
    for (let n = 0; n < PROBES; n++) {
      const batch = Array.from({ length: runs }, () => time(batchRun));
      // The stream stores starts in order, so this one is acknowledged once the batch is queued.
      await pawl.begin('agent:run', startOf(batchRun));
      const probes = [
        time({ ...batchRun, priority: 'high' }),
        time({ context: { tenant: 'other' } }),
        time(batchRun),
      ];
      for (const [index, times] of [high, other, behind].entries()) times.push(await probes[index]);
      await Promise.all(batch);
    }
    return {
      'idle, ms': median(idle),
      'high priority, over idle': median(high) / median(idle),
      'second tenant, over idle': median(other) / median(idle),
      'same tenant, over idle': median(behind) / median(idle),
    };
  });
