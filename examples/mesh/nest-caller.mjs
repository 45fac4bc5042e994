import { randomUUID } from 'node:crypto';
import { ClientProxyFactory, Transport } from '@nestjs/microservices';

const servers = [process.env.PAWL_NATS_URL ?? 'nats://127.0.0.1:4222'];
const client = ClientProxyFactory.create({ transport: Transport.NATS, options: { servers } });
await client.connect();
const id = randomUUID();

// In an application, a handler marked @EventPattern('agent.result.*') gets the same messages.
const results = client.unwrap().subscribe(`agent.result.${id}`, { max: 1 });
client.emit('agent.run', { id, agentRef: 'forecaster', prompt: 'How is Tallinn?' });

for await (const message of results) {
  const run = message.json();
  console.log(run.status, run.output?.text ?? run.error?.message);
}
await client.close();
