import { hasNamedList, listName, type Label, type LabelField } from './labels.ts';

/** The labels of a run's state, the rarer first. */
const STATE_FIELDS: readonly LabelField[] = ['incident', 'status'];

/** These and the search keys can match many runs and yet none in some state, so an index pairs each with each state. */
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

/** The names of the lists among these groups that are of a search key. */
export function searchLists(groups: readonly (readonly Label[])[]): string[] {
  return groups.filter((group) => group.some(hasNamedList)).map(listName);
}

function statesAmong(labels: readonly Label[]): Label[] {
  return STATE_FIELDS.flatMap((name) => labels.filter(({ field }) => field === name));
}

function isPaired(label: Label): boolean {
  return PAIRED_FIELDS.includes(label.field) || hasNamedList(label);
}
