import type { Label, LabelField } from './labels.ts';

/** The labels of a run's state, the rarer first. */
const STATE_FIELDS: readonly LabelField[] = ['incident', 'status'];

/** Each of these can match many runs and yet none in some state, so an index keeps it paired with each state. */
const PAIRED_FIELDS: readonly LabelField[] = ['name', 'ref', 'starter', 'code'];

/** Splits a query's labels into the singles and pairs that an index keeps lists for. A run matches if it is in all of them. */
export function groupFilters(filters: readonly Label[]): Label[][] {
  const [state] = statesAmong(filters);
  if (!state || !filters.some(isPaired)) return filters.map((filter) => [filter]);
  return filters
    .filter((filter) => filter !== state)
    .map((filter) => (isPaired(filter) ? [filter, state] : [filter]));
}

/** All the singles and pairs that a run with these labels is listed under. */
export function groupLabels(labels: readonly Label[]): Label[][] {
  const pairs = labels
    .filter(isPaired)
    .flatMap((label) => statesAmong(labels).map((state) => [label, state]));
  return [...labels.map((label) => [label]), ...pairs];
}

function statesAmong(labels: readonly Label[]): Label[] {
  return STATE_FIELDS.flatMap((name) => labels.filter(({ field }) => field === name));
}

function isPaired({ field }: Label): boolean {
  return PAIRED_FIELDS.includes(field);
}
