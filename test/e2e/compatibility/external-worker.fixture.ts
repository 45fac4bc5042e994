import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import protobuf from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor.js';

/** The namespace that no process of Pawl serves. */
export const EXTERNAL = 'kit';

/**
 * Takes one job as a worker in another language does, knowing only the messages of the release in `folder`.
 * It answers `did <tag>`, and gives the tag.
 */
export async function serveExternalJob(natsUrl: string, folder: string): Promise<string> {
  const messages = protobuf.Root.fromDescriptor(
    descriptor.FileDescriptorSet.decode(readFileSync(join(folder, 'proto.binpb'))),
  );
  const nats = await connect({ servers: natsUrl });
  try {
    const consumer = await jetstream(nats).consumers.get('PAWL_TOOL', EXTERNAL);
    const delivery = await consumer.next();
    const job = messages.lookupType('pawl.v1.CallJob').decode(delivery.data);
    const { runId, effectId, attempt } = job;
    const { tag } = JSON.parse(Buffer.from(job.toolCall.args.json).toString());
    const settle = { effectId, attempt, value: { json: Buffer.from(JSON.stringify(`did ${tag}`)) } };
    await jetstream(nats).publish(
      `pawl.queue.reducer.inputs.${runId}.${effectId}.${attempt}.settle`,
      messages.lookupType('pawl.v1.ReducerJob').encode({ runId, settle }).finish(),
    );
    await delivery.ackAck();
    return tag;
  } finally {
    await nats.close();
  }
}
