import { systemClock } from '@pawl/ports';
import { openSqlite } from '@pawl/sqlite';
import { onTestFinished } from 'vitest';
import { Core } from './core.ts';

const SETTINGS = {
  defaults: { provider: 'openai', model: 'm', maxIterations: 5 },
  leaseSeconds: 30,
  slots: { reducer: 4, model: 4, tool: 4 },
};

/** A store, and any number of processes on it. Nothing consumes: a test delivers each job by hand. */
export function openStore() {
  const { broker, index } = openSqlite({ file: ':memory:', clock: systemClock });
  onTestFinished(() => broker.close());
  const warnings = [];
  const log = {
    info() {},
    warn: (fields) => warnings.push(fields.error),
    error: (fields) => warnings.push(fields.error),
  };

  return {
    broker,
    warnings,
    process: ({ settings = {} } = {}) =>
      new Core({ broker, index, clock: systemClock, log }, { ...SETTINGS, ...settings }),
    /** Takes the next job off a queue for good. */
    async take(queue) {
      for await (const lease of broker.queues.source(queue).pull(1, new AbortController().signal)) {
        lease.ack();
        await broker.dispatch([{ kind: 'timer', key: 'flush' }]);
        return lease.job;
      }
    },
  };
}

export const spec = (fields = '', body = '') => ({
  kind: 'agent',
  ref: 'a',
  source: `---\nname: a\n${fields}\n---\n${body}`,
  notices: [],
});

export const start = (id, rest?) => ({
  id,
  type: 'agent:run',
  input: { agentRef: 'a', prompt: 'Go.' },
  ...rest,
});
