/** The least of the bounds that are set, such as deadlines or budgets. */
export function least(...bounds: (number | undefined)[]): number | undefined {
  const set = bounds.filter((bound) => bound !== undefined);
  return set.length > 0 ? Math.min(...set) : undefined;
}
