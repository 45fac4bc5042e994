import {
  AckPolicy,
  JetStreamApiCodes,
  type ConsumerConfig,
  type ConsumerInfo,
  type JetStreamManager,
} from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { hasCode } from './errors.ts';

export async function findConsumer(
  { consumers }: JetStreamManager,
  stream: string,
  name: string,
): Promise<ConsumerInfo | undefined> {
  try {
    return await consumers.info(stream, name);
  } catch (error) {
    if (hasCode(error, JetStreamApiCodes.ConsumerNotFound)) return undefined;
    throw error;
  }
}

/** A durable pull consumer with this lease. If it has to be created, `selection` says which messages it gets. */
export async function ensureConsumer(
  manager: JetStreamManager,
  stream: string,
  name: string,
  leaseSeconds: number,
  selection: () => Partial<ConsumerConfig> | Promise<Partial<ConsumerConfig>>,
): Promise<ConsumerInfo> {
  const lease = { ack_wait: nanos(Math.ceil(leaseSeconds * 1000)) };
  const info = await findConsumer(manager, stream, name);
  if (info)
    return info.config.ack_wait === lease.ack_wait ? info : manager.consumers.update(stream, name, lease);
  return manager.consumers.add(stream, {
    ...(await selection()),
    ...lease,
    durable_name: name,
    ack_policy: AckPolicy.Explicit,
    // Slots bound the work in flight. The default would cap the whole fleet at 1,000 jobs.
    max_ack_pending: -1,
    max_waiting: 10_000,
  });
}
