// Runs whose deadlines fall due close together. Lateness is from the deadline to the entry that ends the run.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { inLab } from '../lib/lab.mjs';
import { percentile } from '../lib/report.mjs';
import { atMost } from '../lib/targets.mjs';

const WINDOW_MS = 10_000;
/** Slow enough that no start waits in a queue, which would move its deadline. */
const STARTS_A_SECOND = 250;

const wait = { kind: 'wait', on_uri: 'bench://never', timeout_ms: 3_600_000, edges: { updated: 'done' } };
const graph = { start: 'wait', nodes: { wait, done: { kind: 'halt', status: 'completed' } } };

export const unit = 'timers';
export const sizes = [1000, 10_000];
export const targets = { 'fell due within, s': atMost(WINDOW_MS / 1000), 'p99 lateness, ms': atMost(1000) };

async function expire(pawl, deadlineSeconds) {
  const start = { id: randomUUID(), workflowRef: 'idle', deadlineSeconds };
  const { error, createdAt, endedAt } = await pawl.finish('workflow:run', start);
  assert.match(error.message, /^deadline/);
  return { dueAt: Date.parse(createdAt) + 1000 * deadlineSeconds, endedAt: Date.parse(endedAt) };
}

export const measure = (count) =>
  inLab(async (open) => {
    const pawl = await open({});
    await pawl.publish('idle.json', JSON.stringify(graph));
    const begun = Date.now();
    const firstDue = begun + (1000 * count) / STARTS_A_SECOND + 5000;
    const runs = [];
    for (let n = 0; n < count; n++) {
      const early = begun + (1000 * n) / STARTS_A_SECOND - Date.now();
      if (early > 0) await sleep(early);
      const dueAt = firstDue + (0.95 * WINDOW_MS * n) / count;
      runs.push(expire(pawl, (dueAt - Date.now()) / 1000));
    }

    const ended = await Promise.all(runs);
    const due = ended.map(({ dueAt }) => dueAt);
    const late = ended.map(({ dueAt, endedAt }) => endedAt - dueAt);
    return {
      'fell due within, s': (Math.max(...due) - Math.min(...due)) / 1000,
      'p50 lateness, ms': percentile(late, 50),
      'p99 lateness, ms': percentile(late, 99),
    };
  });
