import base, { LONG } from './vitest.config.js';

export default { ...base, test: { ...base.test, include: LONG, exclude: [], maxWorkers: '100%' } };
