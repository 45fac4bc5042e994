import { namespaceOf, PROVIDERS } from '@pawl/kernel';
import type { QueueName } from '@pawl/ports';

/** The queues in which a run's jobs can wait, whether or not any worker has ever served them. */
export function knownQueues(tools: readonly { readonly name: string }[]): QueueName[] {
  return [
    'reducer.inputs',
    ...PROVIDERS.map((provider) => `model.${provider}` as const),
    ...tools.map(({ name }) => `tool.${namespaceOf(name)}` as const),
  ];
}
