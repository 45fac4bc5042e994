import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const { paths } = JSON.parse(
  readFileSync(resolve(import.meta.dirname, 'tsconfig.base.json'), 'utf8'),
).compilerOptions;
const alias = Object.fromEntries(
  Object.entries(paths).map(([name, [file]]) => [name, resolve(import.meta.dirname, file)]),
);

/** Each takes minutes on a small machine: they move 16 MiB values, wait out leases, or start many processes. */
export const LONG = [
  'libs/stores/jetstream/src/{health,limits}.test.ts',
  'libs/services/timer/src/retention/sweeper.test.ts',
  'test/e2e/chaos/{backup,chaos}.test.ts',
  'test/e2e/cli/{attach,conversations,definitions,doctor,drafts,erase,mcp,mesh,operate,processes,questions,replay,run,schedules,serve,skills,stray-errors,terminal,workflows}.test.ts',
  'test/e2e/chat/long-chats.test.ts',
  'test/e2e/console/{console,issuers}.test.ts',
  'test/e2e/dbos/{command,dying-processes,frozen-processes,library}.test.ts',
  'test/e2e/faults/{dying-workers,full-disk,full-mesh,lapsed-leases,large-results,large-values,rate-limit,redis,rolling-restart,storage-growth}.test.ts',
  'test/e2e/faults/{erasure-cluster,lost-streams,nats-away,skewed-clocks}.test.ts',
  'test/e2e/lint-rules.test.ts',
  'test/e2e/scenarios/{erasure,fair-turns,fallbacks,retention,trees}.test.ts',
  'test/e2e/services/eraser.test.ts',
  'test/e2e/telemetry/mesh-trace.test.ts',
  'test/simulation/src/{chat/chat,simulate}.test.ts',
  'test/support/servers/src/cluster.test.ts',
];

/** These fetch Kubernetes, Helm and Go. */
export const DEPLOY = 'test/e2e/deploy/*.test.ts';

/** These are short files that take long, so by size they would start last and leave the other workers idle. */
const SLOW = /(console|retention|simulate)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId));
  }
}

export default defineConfig({
  resolve: { alias },
  test: {
    include: ['{apps,libs,test}/**/*.test.ts'],
    exclude: [...LONG, DEPLOY],
    // Loading the source afresh for each file would take longer than the tests. So `vi.mock` cannot be used.
    isolate: false,
    sequence: { sequencer: SlowFirst },
    // Many tests mostly wait.
    maxWorkers: availableParallelism() + 1,
    globalSetup: ['test/support/servers/src/global-setup.ts', 'test/e2e/build.fixture.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 40_000, interval: 20 } },
  },
});
