import { lastingPort, startNatsCluster, startRedis, type Server } from '@pawl/servers';
import { findNodeHosts } from '../network.ts';
import type { Deployment, Victim } from './deployment.ts';
import { Gateways } from './gateways.ts';
import { startOverHttp } from './http-entrance.ts';
import { NatsCaller } from './nats-caller.ts';
import { PawlProcess } from './pawl-process.ts';
import { writeProject, type Site } from './site.ts';

const SERVICES = ['reducer', 'model', 'tool', 'timer', 'inbox', 'gateway'];

/** Three NATS nodes, Redis, and a process for each of `services`: by default, two of each. */
export async function startMesh(site: Site, services = [...SERVICES, ...SERVICES]): Promise<Deployment> {
  const hosts = findNodeHosts();
  const cluster = await startNatsCluster(hosts);
  const redis = await startRedis({ port: await lastingPort() });
  const caller = await NatsCaller.connect(cluster.url);

  await writeProject(site, cluster.nodes.length);
  const env = { PAWL_NATS_URL: cluster.url, PAWL_REDIS_URL: redis.url };
  const processes = await Promise.all(services.map((service) => PawlProcess.start(site, service, env)));
  const replicasOf = (name: string): PawlProcess[] => processes.filter(({ service }) => service === name);
  const gateways = new Gateways(['gateway', 'all'].flatMap(replicasOf).map(({ url }) => url));

  return {
    roles: {
      ...Object.fromEntries(services.map((service) => [service, replicasOf(service)])),
      nats: cluster.nodes.map((node, index) => ({
        ...named(`nats-${index + 1}`, node),
        host: hosts?.[index],
      })),
      redis: [named('redis', redis)],
    },
    folders: cluster.nodes.map(({ dir }) => dir),
    gateways,
    entrances: [(id) => startOverHttp(gateways, id), (id) => caller.start(id)],
    async ready() {
      await Promise.all(processes.map((each) => each.ready()));
    },
    leftovers: () => caller.leftovers(),
    results: () => caller.results(),
    storedAt: services.includes('all') ? () => caller.storedAt() : undefined,
    async stop() {
      await Promise.all([...processes.map((each) => each.kill()), caller.close()]);
      await Promise.all([cluster.stop(), redis.stop()]);
    },
  };
}

function named(name: string, server: Server): Victim & Server {
  return { ...server, name };
}
