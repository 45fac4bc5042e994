import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { calling, DONE, onEveryHost } from '../world.fixture.ts';

const SLOTS = 2;
const CONNECTOR = 'slow.mjs';

/** A handler that ignores its signal, and never returns the first time that it sees a call. */
const SOURCE = `import { appendFileSync } from 'node:fs';
const seen = new Set();
const operation = {
  description: 'Hangs once.',
  timeoutSeconds: 0.3,
  run(_, { runId, idempotencyKey }) {
    appendFileSync(new URL('attempts.txt', import.meta.url), runId + '\\n');
    if (seen.has(idempotencyKey)) return 'done';
    seen.add(idempotencyKey);
    return new Promise(() => {});
  },
};
export default { namespace: 'slow', operations: { look: operation, pay: { ...operation, repeatable: false } } };`;

const folder = mkdtempSync(join(tmpdir(), 'pawl-time-limits-'));
beforeAll(() => {
  writeFileSync(join(folder, CONNECTOR), SOURCE);
  return () => rmSync(folder, { recursive: true });
});

const attemptsOf = ({ id }) =>
  readFileSync(join(folder, 'attempts.txt'), 'utf8')
    .split('\n')
    .filter((line) => line === id).length;

onEveryHost(
  'a tool that never returns',
  (world) => {
    const agentFor = (name) =>
      world.agent({ allowedToolNamespaces: ['slow'] }, [calling({ name, args: {} }), DONE]);

    test('frees its slot at its time limit, and is tried again', async () => {
      const agent = await agentFor('slow__look');
      const runs = await Promise.all(Array.from({ length: 2 * SLOTS }, () => world.run(agent)));
      for (const run of runs) {
        expect(run.status).toBe('completed');
        expect(await world.events(run, 'call.deferred')).toMatchObject([{ error: { code: 'TOOL_TIMEOUT' } }]);
        expect(attemptsOf(run)).toBe(2);
      }
    });

    test('is an unknown outcome if it must not repeat, and runs no second time unasked', async () => {
      const agent = await agentFor('slow__pay');
      const run = await world.begin(agent);
      const [task] = await world.tasks(run);
      expect(task.kind).toBe('unknown-outcome');
      expect(JSON.stringify(task)).toContain('slow:pay did not end within 0.3 s');
      await world.pawl.tasks.reject(task.id);
      await world.end(run);
      expect(world.results(agent)).toEqual([expect.stringContaining('TOOL_OUTCOME_UNKNOWN')]);
      expect(attemptsOf(run)).toBe(1);
    });
  },
  () => ({ connectors: [join(folder, CONNECTOR)], slots: { reducer: 8, model: 8, tool: SLOTS } }),
);
