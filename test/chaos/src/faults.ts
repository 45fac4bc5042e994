import { setTimeout as sleep } from 'node:timers/promises';
import type { Chance } from './chance.ts';
import type { Deployment, Victim } from './deployment/deployment.ts';
import { LEASE_SECONDS } from './deployment/site.ts';
import type { Ledger } from './ledger/ledger.ts';
import type { LinkName } from './network.ts';

/** How long each kind of fault lasts, in leases. The longest also outlast a NATS election. */
const LEASES = {
  kill: [0, 1],
  'short pause': [0.05, 0.6],
  'long pause': [1.2, 4],
  isolation: [2, 8],
  split: [2, 8],
} as const;

/** The links that each kind of partition cuts. After a split, a node's clients still reach it, and it has no quorum. */
const PARTITIONS: Partial<Record<Fault['kind'], readonly LinkName[]>> = {
  isolation: ['clients', 'peers'],
  split: ['peers'],
};

export interface Fault {
  readonly role: string;
  readonly victim: Victim;
  readonly kind: keyof typeof LEASES;
  readonly ms: number;
}

/** Each round strikes every role once in every way that it can be. Faults overlap, so a role may lose all its replicas. */
export function planFaults(roles: Deployment['roles'], count: number, chance: Chance): Fault[] {
  const kinds = Object.keys(LEASES) as Fault['kind'][];
  const deck = Object.entries(roles).flatMap(([role, replicas]) =>
    kinds
      .filter((kind) => !PARTITIONS[kind] || replicas.every(({ host }) => host))
      .map((kind) => ({ role, replicas, kind })),
  );
  return chance.deal(deck, count, 'faults').map(({ role, replicas, kind }, index) => {
    const [least, most] = LEASES[kind];
    const ms = chance.between(least, most, `length ${index}`) * LEASE_SECONDS * 1000;
    return { role, kind, ms, victim: chance.pick(replicas, `victim ${index}`) };
  });
}

/** Resolves once the victim runs, and can be reached, again. */
export async function strike({ victim, kind, ms }: Fault, ledger: Ledger): Promise<void> {
  if (kind === 'kill') {
    await victim.kill();
    await sleep(ms);
    await victim.restart();
    return;
  }
  const links = PARTITIONS[kind];
  if (links) {
    await victim.host?.disconnect(links);
    await sleep(ms);
    await victim.host?.reconnect();
    return;
  }
  const from = Date.now();
  victim.pause();
  await sleep(ms);
  ledger.pauses.push({ process: victim.name, from, to: Date.now() });
  victim.resume();
}
