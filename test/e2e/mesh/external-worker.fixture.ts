import { randomUUID } from 'node:crypto';
import { AckPolicy, jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect, nanos } from '@nats-io/transport-node';
import { onTestFinished } from 'vitest';
import { wire } from '../../../libs/protocol/src/wire.ts';
import { folder } from '../cli/project.fixture.ts';

/** Registers the namespace `kit` as an operator does. */
export async function registerKit(world, operations) {
  const { write, pawl } = await folder({ PAWL_NATS_URL: world.nats.url, PAWL_REDIS_URL: world.redis.url });
  await write({ 'pawl.yaml': JSON.stringify({ externalTools: { kit: operations } }) });
  const { code, stderr } = await pawl('publish', '--tools', '--namespaces', 'kit');
  if (code !== 0) throw new Error(stderr);
}

/** A worker for `kit` that has only NATS and the protobuf messages. A test takes each step of the protocol by hand. */
export async function externalWorker(world) {
  const nats = await connect({ servers: world.nats.url });
  onTestFinished(() => nats.close());
  const js = jetstream(nats);
  const { streams, consumers } = await jetstreamManager(nats);
  await consumers.add('PAWL_TOOL', {
    durable_name: 'kit',
    filter_subject: 'pawl.queue.tool.kit.>',
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(600_000),
    max_ack_pending: -1,
  });
  const consumer = await js.consumers.get('PAWL_TOOL', 'kit');
  const holds = async (stream, subject) =>
    (await streams.getMessage(stream, { last_by_subj: subject })) !== null;

  async function take() {
    const message = await consumer.next();
    const { runId, effectId, attempt, toolCall, scheduling } = wire.CallJob.decode(message.data);
    const key = `pawl.queue.reducer.inputs.${runId}.${effectId}.${attempt}`;
    const send = (suffix, fields) =>
      js.publish(`${key}.${suffix}`, wire.ReducerJob.encode({ runId, ...fields }).finish());
    const settle = (fields) => send('settle', { settle: { effectId, attempt, ...fields } });
    return {
      message,
      attempt,
      toolCall,
      scheduling,
      succeed: (value) => settle({ value: { json: Buffer.from(JSON.stringify(value)) } }),
      failForNow: (fields?) =>
        settle({
          error: { code: 'TOOL_FAILED', message: 'Timed out.' },
          retry: wire.Retry.RETRY_TRANSIENT,
          ...fields,
        }),
      isResultQueued: () => holds('PAWL_REDUCER', `${key}.settle`),
      isJobQueued: () => holds('PAWL_TOOL', message.subject),
      isClaimQueued: (by) => holds('PAWL_REDUCER', `${key}.claim.${by}`),
      /** Gives the code of the refusal, or `granted`. */
      async claim(by = randomUUID()) {
        const receipts = nats.subscribe(`pawl.signal.receipt.${by}`, { max: 1 });
        await send(`claim.${by}`, { replyTo: `receipt.${by}`, claimCall: { effectId, attempt, by } });
        for await (const { data } of receipts) return wire.Receipt.decode(data).refusal?.code ?? 'granted';
      },
    };
  }
  return { take };
}
