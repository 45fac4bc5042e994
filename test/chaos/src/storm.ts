import { setTimeout as sleep } from 'node:timers/promises';
import type { Chance } from './chance.ts';
import type { Deployment, Victim } from './deployment/deployment.ts';
import { strike, type Fault } from './faults.ts';
import type { Ledger } from './ledger/ledger.ts';
import { holdChat } from './outside/customer.ts';
import { retryOutages } from './persist.ts';

export interface Storm {
  readonly ids: readonly string[];
  readonly chatIds: readonly string[];
  readonly faults: readonly Fault[];
  readonly chance: Chance;
  readonly ledger: Ledger;
  /** Past it, a start that is still not accepted fails the trial. */
  readonly deadline: AbortSignal;
  readonly onFault: (fault: Fault) => void;
}

const BETWEEN_FAULTS_MS = [500, 2500] as const;

/** Offers a share of the runs and conversations before each fault. Resolves once all are accepted, and every fault is over. */
export async function storm(deployment: Deployment, options: Storm): Promise<void> {
  const { faults, chance, ledger, deadline } = options;
  const ids = [...options.ids];
  const chatIds = [...options.chatIds];
  const offer = async (id: string): Promise<void> => {
    await sleep(chance.between(0, BETWEEN_FAULTS_MS[0], `start ${id}`));
    await retryOutages(deadline, () => chance.pick(deployment.entrances, `entrance ${id}`)(id));
    ledger.accepted.add(id);
  };

  const underWay: Promise<void>[] = [];
  const track = (work: Promise<void>): Promise<void> => {
    underWay.push(work);
    // A failure is thrown at the end.
    return work.catch(() => undefined);
  };
  const recovering = new Map<Victim, Promise<void>>();
  for (const [index, fault] of faults.entries()) {
    await recovering.get(fault.victim);
    const shareOf = (left: string[]): string[] =>
      left.splice(0, Math.ceil(left.length / (faults.length - index)));
    for (const id of shareOf(ids)) void track(offer(id));
    for (const id of shareOf(chatIds)) void track(holdChat(id, deployment, options));
    await sleep(chance.between(...BETWEEN_FAULTS_MS, `gap ${index}`));
    options.onFault(fault);
    recovering.set(fault.victim, track(strike(fault, ledger)));
  }
  await Promise.all(underWay);
}
