import base, { LONG } from './vitest.config.js';

/** `npm test` runs these on the other hosts. */
const ON_DBOS =
  'test/e2e/scenarios/{cases,checkpoints,cost,forks,inbox,live-text,mcp,planning,processes,sub-agents,workflows}.test.ts';

export default {
  ...base,
  test: {
    ...base.test,
    include: [...LONG, ON_DBOS, 'test/e2e/chat/chat.test.ts'],
    env: { PAWL_TEST_HOST: 'dbos' },
    exclude: [],
    maxWorkers: '100%',
  },
};
