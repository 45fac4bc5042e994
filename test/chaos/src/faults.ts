import { setTimeout as sleep } from 'node:timers/promises';
import type { Chance } from './chance.ts';
import type { Deployment, Victim } from './deployment/deployment.ts';
import { LEASE_SECONDS } from './deployment/site.ts';
import type { Ledger } from './ledger/ledger.ts';

/** How long each kind of fault lasts, in leases. The longest also outlast a NATS election. */
const LEASES = { kill: [0, 1], 'short pause': [0.05, 0.6], 'long pause': [1.2, 4] } as const;

export interface Fault {
  readonly role: string;
  readonly victim: Victim;
  readonly kind: keyof typeof LEASES;
  readonly ms: number;
}

/** Each round strikes every role once in every way. Faults overlap, so a role may lose all its replicas. */
export function planFaults(roles: Deployment['roles'], count: number, chance: Chance): Fault[] {
  const kinds = Object.keys(LEASES) as Fault['kind'][];
  const deck = Object.entries(roles).flatMap(([role, replicas]) =>
    kinds.map((kind) => ({ role, replicas, kind })),
  );
  return chance.deal(deck, count, 'faults').map(({ role, replicas, kind }, index) => {
    const [least, most] = LEASES[kind];
    const ms = chance.between(least, most, `length ${index}`) * LEASE_SECONDS * 1000;
    return { role, kind, ms, victim: chance.pick(replicas, `victim ${index}`) };
  });
}

/** Resolves once the victim runs again. */
export async function strike({ victim, kind, ms }: Fault, ledger: Ledger): Promise<void> {
  if (kind === 'kill') {
    await victim.kill();
    await sleep(ms);
    await victim.restart();
    return;
  }
  const from = Date.now();
  victim.pause();
  await sleep(ms);
  ledger.pauses.push({ process: victim.name, from, to: Date.now() });
  victim.resume();
}
