import base, { LONG } from './vitest.config.js';

export default {
  ...base,
  test: {
    ...base.test,
    include: [...LONG, 'e2e/scenarios/{checkpoints,cost,mcp,planning}.test.ts'],
    env: { PAWL_TEST_HOST: 'dbos' },
    exclude: [],
    maxWorkers: '100%',
  },
};
