import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { messageOf } from '@pawl/kernel';
import { afterExit, ensureServers, type ClusterHost } from '@pawl/servers';

/** Tells the copy of this program that runs inside a network what that network is called. */
const NAME_VARIABLE = 'CHAOS_NETWORK';
const NODES = [1, 2, 3];

/** Each NATS node is on two links: one for its clients and one for the other nodes. */
const SUBNETS = { clients: '10.77.1', peers: '10.77.2' } as const;
export type LinkName = keyof typeof SUBNETS;
const LINKS = Object.keys(SUBNETS) as LinkName[];

/** A NATS node's place in the network. */
export interface NodeHost extends ClusterHost {
  /** Packets on these links vanish without an error, until `reconnect`. */
  disconnect(links: readonly LinkName[]): Promise<void>;
  reconnect(): Promise<void>;
}

/**
 * Makes a network namespace for each NATS node and a hub for everything else, and runs this program again in the hub.
 * No link leads to the machine's own network, which is left as it is. Gives the program's exit code.
 */
export async function rerunInNetwork(): Promise<number> {
  const hub = `pawl-chaos-${process.pid}`;
  const removals: (() => Promise<void>)[] = [];
  try {
    await build(hub, removals).catch((cause: unknown) => {
      const needs =
        '--partitions needs Linux, the ip command of iproute2, and the right to make network namespaces';
      throw new Error(`${needs}, which root has. Run it as root, or leave it out.\n${messageOf(cause)}`, {
        cause,
      });
    });
    // Nothing can be fetched from inside the hub.
    await ensureServers();
    const child = spawn('ip', ['netns', 'exec', hub, process.execPath, ...process.argv.slice(1)], {
      stdio: 'inherit',
      env: { ...process.env, [NAME_VARIABLE]: hub },
    });
    child.once('exit', afterExit('kill', '-9', String(child.pid)));
    const [code] = (await once(child, 'exit')) as [number | null];
    return code ?? 1;
  } finally {
    await Promise.all(removals.map((remove) => remove()));
  }
}

/** The hosts of the three nodes, if this program is the copy that runs in a hub. */
export function findNodeHosts(): NodeHost[] | undefined {
  const hub = process.env[NAME_VARIABLE];
  if (hub === undefined) return undefined;
  return NODES.map((node) => ({
    launcher: ['ip', 'netns', 'exec', `${hub}-${node}`],
    address: `${SUBNETS.clients}.${node}`,
    peerAddress: `${SUBNETS.peers}.${node}`,
    async disconnect(links) {
      for (const link of links) await ip(`-n ${hub} link set dev ${link}${node} nomaster`);
    },
    async reconnect() {
      for (const link of LINKS) await ip(`-n ${hub} link set dev ${link}${node} master ${link}`);
    },
  }));
}

/** Each link is a bridge in the hub, with a veth pair to every node. Removing a namespace removes its devices. */
async function build(hub: string, removals: (() => Promise<void>)[]): Promise<void> {
  for (const namespace of [hub, ...NODES.map((node) => `${hub}-${node}`)]) {
    await ip(`netns add ${namespace}`);
    const cancelRemoval = afterExit('ip', 'netns', 'delete', namespace);
    removals.push(() => ip(`netns delete ${namespace}`).then(cancelRemoval));
    await ip(`-n ${namespace} link set dev lo up`);
  }
  for (const link of LINKS) {
    await ip(`-n ${hub} link add name ${link} up type bridge`);
    for (const node of NODES) {
      const host = `${hub}-${node}`;
      await ip(
        `-n ${hub} link add name ${link}${node} up master ${link} type veth peer name ${link} netns ${host}`,
      );
      await ip(`-n ${host} address add ${SUBNETS[link]}.${node}/24 dev ${link}`);
      await ip(`-n ${host} link set dev ${link} up`);
    }
  }
  await ip(`-n ${hub} address add ${SUBNETS.clients}.254/24 dev clients`);
}

async function ip(words: string): Promise<void> {
  await promisify(execFile)('ip', words.split(' '));
}
