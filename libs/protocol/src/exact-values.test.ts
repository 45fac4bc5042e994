import { expect, test } from 'vitest';
import { decodeIntake } from './intake.ts';
import { decodeReducerJob } from './reducer-job.ts';
import { parseStart } from './requests.ts';
import { Values } from './values.ts';
import { wire } from './wire.ts';

const LONG_ID = Buffer.from('{"order": 1190345512876543211}');

test("a long id in an external worker's result keeps its digits, in a blob too", async () => {
  const blob = wire.Value.encode({ json: LONG_ID }).finish();
  const values = new Values({ get: async () => blob });
  for (const value of [{ json: LONG_ID }, { json: Buffer.from('null'), references: [{ blob: 'b' }] }]) {
    const job = wire.ReducerJob.encode({
      runId: 'r1',
      settle: { effectId: 'c1', attempt: 1, value },
    }).finish();
    const { input } = await decodeReducerJob(values, job);
    expect(input.outcome.value).toEqual({ order: '1190345512876543211' });
  }
});

test('a protobuf start names the field that holds a long id', () => {
  const body = wire.StartRequest.encode({ id: 'r1', contextJson: LONG_ID }).finish();
  expect(decodeIntake({ subject: 'agent.run', body, protobuf: true }).flaw).toContain(
    'In context_json, $.order is 1190345512876543211',
  );
});

test.each([
  ['JSON', false, Buffer.from('{"id":"r1","prompt":"Gr\xfc\xdfe"}', 'latin1')],
  [
    'protobuf',
    true,
    wire.StartRequest.encode({ id: 'r1', prompt: 'Gr~e' })
      .finish()
      .map((byte) => (byte === 0x7e ? 0xfc : byte)),
  ],
])('a start in %s whose text is not UTF-8 is unreadable', (_, protobuf, body) => {
  expect(() => decodeIntake({ subject: 'agent.run', body, protobuf })).toThrow('Cannot read');
});

test('a message for a process that holds a long id is unreadable, and says why', () => {
  expect(() => decodeIntake({ subject: 'process.message', body: LONG_ID, stream: 's', sequence: 1 })).toThrow(
    '$.order is 1190345512876543211',
  );
});

test('a Date in a start that is made in the same process becomes its ISO text', () => {
  const { input } = parseStart({
    type: 'agent:run',
    input: { agentRef: 'a', prompt: 'Go.', due: new Date(0) },
  });
  expect(input.due).toBe('1970-01-01T00:00:00.000Z');
});
