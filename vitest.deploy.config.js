import base, { DEPLOY } from './vitest.config.js';

const globalSetup = [...base.test.globalSetup, 'test/e2e/deploy/setup.fixture.ts'];

export default {
  ...base,
  test: { ...base.test, include: [DEPLOY], exclude: [], maxWorkers: '100%', globalSetup },
};
