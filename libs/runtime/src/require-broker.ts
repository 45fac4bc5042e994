import { PawlError } from '@pawl/kernel';
import type { Broker } from '@pawl/ports';

/** Gives back a core that has a broker. For any other it throws `NOT_OFFERED`, which names the `feature` that needs one. */
export function requireBroker<C extends { readonly broker?: Broker }>(
  core: C,
  feature: string,
): C & { readonly broker: Broker } {
  if (!core.broker) throw new PawlError('NOT_OFFERED', `The DBOS host does not offer ${feature}.`);
  return core as C & { readonly broker: Broker };
}
