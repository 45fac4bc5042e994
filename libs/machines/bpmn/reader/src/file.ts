import type { Term } from '@pawl/model-elements';
import type { Element, Findings } from '@pawl/model-xml';

/** What every element of a file is read with. */
export interface File {
  readonly findings: Findings;
  /** The ids of the processes that can run. */
  readonly processes: ReadonlySet<string | undefined>;
  readonly globalTasks: ReadonlySet<string | undefined>;
}

/** Refuses the element if `check` finds fault with the term. */
export function checked(
  term: Term,
  check: (term: Term) => string | undefined,
  what: string,
  owner: Element,
  findings: Findings,
): Term {
  const problem = check(term);
  if (problem !== undefined) findings.refuse(owner, `Its ${what} is faulty. ${problem}`);
  return term;
}
