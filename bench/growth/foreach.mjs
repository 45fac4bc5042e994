// One workflow that calls the tool for each of many items.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { inLab, repeat } from '../lib/lab.mjs';
import { FLAT } from '../lib/targets.mjs';

const done = (key) => ({ kind: 'halt', status: 'completed', result_from: key });
const call = { kind: 'tool', server: 'bench', tool: 'echo', args: { text: { $from: 'item' } } };
// The tool's 1,024 results would not fit in one value of the board, so an item's result is its index.
const body = {
  start: 'call',
  nodes: { call: { ...call, writes: 'echoed', edges: { ok: 'done' } }, done: done('index') },
};
const each = { kind: 'foreach', items: { $from: 'items' }, parallel: 8, body };
const graph = {
  start: 'each',
  nodes: {
    each: { ...each, writes: 'all', edges: { ok: 'count' } },
    count: { kind: 'assign', expr: 'size(all)', writes: 'count', edges: { ok: 'done' } },
    done: done('count'),
  },
};

export const unit = 'items';
export const sizes = [102, 1024];
export const targets = { 'ms an item': FLAT, 'KB an item': FLAT };

export const measure = (count) =>
  inLab(async (open) => {
    const pawl = await open({ processes: ['all'] });
    await pawl.publish('each.json', JSON.stringify(graph));
    async function run(length) {
      const board = { items: Array.from({ length }, () => randomUUID()) };
      const { output, error } = await pawl.finish('workflow:run', {
        id: randomUUID(),
        workflowRef: 'each',
        board,
      });
      assert.equal(output?.result, length, error?.message);
    }
    await repeat(20, 1, () => run(100));

    const before = await pawl.storedBytes();
    const ms = await repeat(1, 1, () => run(count));
    return { 'ms an item': ms / count, 'KB an item': ((await pawl.storedBytes()) - before) / 1000 / count };
  });
