import base from '../../../vitest.config.js';

export default {
  ...base,
  test: { ...base.test, include: ['test/e2e/compatibility/record*.ts'], fileParallelism: false },
};
