import { expect, test } from 'vitest';
import { envelopeOf } from './envelope.ts';

const message = (more = {}) => ({
  subject: 'process.message.till',
  body: Buffer.from('{"name":"paid"}'),
  protobuf: false,
  stream: 'IN',
  sequence: 9,
  at: 0,
  ...more,
});
const itself = async (id) => id;

test('a letter keeps the id of its message: by sequence, of the one that it repeats, or from an earlier letter', async () => {
  const envelopes = await Promise.all([
    envelopeOf(message(), itself),
    envelopeOf(message(), async () => 'IN-4'),
    envelopeOf(message({ defaultId: 'IN-2' }), itself),
  ]);
  expect(envelopes.map(({ defaultId }) => defaultId)).toEqual(['IN-9', 'IN-4', 'IN-2']);
});

test("a message that cannot be read keeps its encoding, and leaves its Nats-Msg-Id to the caller's next try", async () => {
  const claim = () => Promise.reject(new Error('It was claimed.'));
  expect(await envelopeOf(message({ protobuf: true }), claim)).toEqual({ protobuf: true, defaultId: 'IN-9' });
});
