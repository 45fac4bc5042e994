import base from '../../../vitest.config.js';

/** The first run downloads and converts the model, and every run does its inference on the CPU. */
const TIMEOUT_MS = 30 * 60_000;

export default {
  ...base,
  test: {
    ...base.test,
    include: ['test/e2e/real-model/*.live.ts'],
    globalSetup: ['test/support/servers/src/global-setup.ts'],
    // Two files would install llama.cpp into one folder at once.
    fileParallelism: false,
    testTimeout: TIMEOUT_MS,
    hookTimeout: TIMEOUT_MS,
    expect: { ...base.test.expect, poll: { timeout: TIMEOUT_MS, interval: 200 } },
  },
};
