/** One line of the report. */
export interface Finding {
  readonly label: string;
  /** The runs or calls that it counts. */
  readonly cases: readonly string[];
  /** A single forbidden case breaks the guarantee. A tolerated one is the guarantee's stated exception. */
  readonly kind: 'counted' | 'tolerated' | 'forbidden';
}

const finding =
  (kind: Finding['kind']) =>
  (label: string, cases: readonly string[]): Finding => ({ label, cases, kind });

export const counted = finding('counted');
export const tolerated = finding('tolerated');
export const forbidden = finding('forbidden');

export function isViolation({ kind, cases }: Finding): boolean {
  return kind === 'forbidden' && cases.length > 0;
}
