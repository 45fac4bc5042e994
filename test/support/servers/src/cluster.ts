import { lastingPort } from './free-port.ts';
import { startNats, type Host } from './nats.ts';
import type { Server } from './server.ts';

const NODES = 3;

export interface ClusterHost extends Host {
  /** Where the other nodes reach it. */
  readonly peerAddress: string;
}

export interface NatsCluster {
  /** Every node's URL, with commas between them. */
  readonly url: string;
  readonly nodes: readonly Server[];
  /** Ends every node and removes its data. */
  stop(): Promise<void>;
}

/** Three current servers that sync every write. JetStream answers once they have elected a leader. */
export async function startNatsCluster(
  hosts: readonly ClusterHost[] = [],
  jetstream: object = {},
): Promise<NatsCluster> {
  const routes = await Promise.all(
    Array.from(
      { length: NODES },
      async (_, index) => `${hosts[index]?.peerAddress ?? '127.0.0.1'}:${await lastingPort()}`,
    ),
  );
  const nodes: Server[] = [];
  const stop = async (): Promise<void> => {
    await Promise.all(nodes.map((node) => node.stop()));
  };
  try {
    for (const [index, listen] of routes.entries()) {
      const config = JSON.stringify({
        server_name: `nats-${index + 1}`,
        jetstream: { sync_interval: 'always', ...jetstream },
        cluster: { name: 'pawl', listen, routes: routes.map((route) => `nats://${route}`) },
      });
      nodes.push(await startNats({ config, port: await lastingPort(), host: hosts[index] }));
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { url: nodes.map(({ url }) => url).join(','), nodes, stop };
}
