/** One line of the report. */
export interface Finding {
  readonly label: string;
  /** The runs or calls that it counts. */
  readonly cases: readonly string[];
  /** Whether a single case breaks the guarantee. */
  readonly forbidden: boolean;
}

export const counted = (label: string, cases: readonly string[]): Finding => ({
  label,
  cases,
  forbidden: false,
});
export const forbidden = (label: string, cases: readonly string[]): Finding => ({
  label,
  cases,
  forbidden: true,
});

export function isViolation({ forbidden, cases }: Finding): boolean {
  return forbidden && cases.length > 0;
}
