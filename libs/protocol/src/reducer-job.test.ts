import { expect, test } from 'vitest';
import { decodeReducerJob, encodeReducerJob } from './reducer-job.ts';
import { Values } from './values.ts';

test.each([
  ['a root', 'r1', { id: 'r1' }],
  ['a child', 'r1', { id: 'r1~t1c1', parent: { runId: 'r1', effectId: 't1c1' } }],
])('a large start of %s is kept by %s, whose journal is sure to exist', async (_, owner, fields) => {
  const blobs = new Map();
  const values = new Values({
    put: async (key, content) => void blobs.set(key, content),
    get: async (key) => blobs.get(key),
  });
  const start = { ...fields, type: 'agent:run', input: { prompt: 'p'.repeat(70_000) } };
  const job = { runId: start.id, input: { type: 'start', start } };

  expect(await decodeReducerJob(values, await encodeReducerJob(values, job))).toMatchObject(job);
  expect([...blobs.keys()].map((key) => key.split('.')[0])).toEqual([owner]);
});
