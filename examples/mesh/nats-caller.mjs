import { randomUUID } from 'node:crypto';
import { connect } from 'nats';

const nats = await connect({ servers: process.env.PAWL_NATS_URL ?? 'nats://127.0.0.1:4222' });
const id = randomUUID();

// Listen first, then publish. JetStream's acknowledgement means that the run is accepted.
const results = nats.subscribe(`agent.result.${id}`, { max: 1 });
await nats
  .jetstream()
  .publish('agent.run', JSON.stringify({ id, agentRef: 'forecaster', prompt: 'How is Porto?' }));

for await (const message of results) {
  const run = message.json();
  console.log(run.status, run.output?.text ?? run.error?.message);
}
await nats.close();
