export const DAY = 86_400_000;

export const halt = (result_from?, status = 'completed') => ({ kind: 'halt', status, result_from });
export const from = ($from, pointer?) => ({ $from, pointer });
export const assign = (writes, value, more = {}) => ({ kind: 'assign', writes, value, ...more });
export const compute = (writes, expr, more = {}) => ({ kind: 'assign', writes, expr, ...more });
export const call = (tag, more = {}) => ({
  kind: 'tool',
  server: 'shop',
  tool: 'do',
  args: { tag },
  ...more,
});

export const listen = (on_uri, more = {}) => ({
  kind: 'wait',
  on_uri,
  timeout_ms: DAY,
  writes: 'heard',
  ...more,
});
export const each = (items, body, more = {}) => ({ kind: 'foreach', items, body, writes: 'all', ...more });

const WAYS_ON = { wait: ['updated'], human: ['replied'], branch: [], halt: [] };

/**
 * The nodes in a row, named n0, n1 and so on. The graph completes with the last key that is written. An error
 * halts it as crashed, and a timeout as deadline, with the same key.
 */
export function row(...steps) {
  const result = steps.findLast(({ writes }) => writes)?.writes;
  const nodes = steps.map((node, index) => {
    const ways = WAYS_ON[node.kind] ?? ['ok'];
    const next = index + 1 < steps.length ? `n${index + 1}` : 'done';
    const edges = {
      ...Object.fromEntries(ways.map((label) => [label, next])),
      error: 'failed',
      ...(node.timeout_ms && { timeout: 'late' }),
      ...node.edges,
    };
    return [`n${index}`, ways.length > 0 ? { ...node, edges } : node];
  });
  const ends = { done: halt(result), failed: halt(result, 'crashed'), late: halt(result, 'deadline') };
  return JSON.parse(JSON.stringify({ start: 'n0', nodes: { ...Object.fromEntries(nodes), ...ends } }));
}
