/** A filter of the list of runs, under an index's own name for its field. */
export interface RunFilter<Value> {
  readonly field: string;
  readonly value: Value;
}

/** The filters on a run's state, the rarer first. */
export const STATE_FIELDS = ['incident', 'status'];

/** Each of these can match many runs and yet none in some state, so an index keeps it paired with each state. */
export const PAIRED_FIELDS = ['name', 'ref', 'starter', 'code'];

/** Splits filters into the singles and pairs that an index keeps lists for. A run matches if it is in all of them. */
export function groupFilters<Value>(filters: readonly RunFilter<Value>[]): RunFilter<Value>[][] {
  const [state] = STATE_FIELDS.flatMap((name) => filters.filter(({ field }) => field === name));
  const isPaired = ({ field }: RunFilter<Value>): boolean => PAIRED_FIELDS.includes(field);
  if (!state || !filters.some(isPaired)) return filters.map((filter) => [filter]);
  return filters
    .filter((filter) => filter !== state)
    .map((filter) => (isPaired(filter) ? [filter, state] : [filter]));
}
