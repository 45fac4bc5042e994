import {
  addUsage,
  costShare,
  totalTokens,
  type DecisionBuilder,
  type Event,
  type Grant,
  type Usage,
} from '@pawl/kernel';

/** The caps of a grant. An absent one is no cap. */
export type Budget = Pick<Grant, 'maxTokens' | 'maxCost'>;

export function isCapped({ maxTokens, maxCost }: Budget = {}): boolean {
  return maxTokens !== undefined || maxCost !== undefined;
}

/** A running child counts as if it had used all that it was granted. */
export function reservedFor({ maxTokens = 0, maxCost }: Budget): Usage {
  return { inputTokens: maxTokens, outputTokens: 0, cost: maxCost };
}

/** Divides what is left of a budget into equal parts, and gives one. */
export function shareOf({ maxTokens, maxCost }: Budget, spent: Usage, parts: number): Budget {
  const free = maxTokens === undefined ? undefined : Math.max(0, maxTokens - totalTokens(spent));
  return { maxTokens: free && Math.floor(free / parts), maxCost: costShare(maxCost, spent, 0, parts) };
}

/** What a run's children have used, and what those that are running or that this decision starts may still use. */
export function spentByChildren({
  now: { run },
  events,
}: Pick<DecisionBuilder<unknown, Event>, 'now' | 'events'>): Usage {
  const grants = [
    ...run.pending.flatMap((effect) => (effect.kind === 'child' ? effect.grant : [])),
    ...events.flatMap(({ type, data }) => (type === 'child.started' ? (data as { grant: Grant }).grant : [])),
  ];
  return grants.map(reservedFor).reduce(addUsage, run.usage);
}
