import { checkCondition, checkTerm, type Term } from '@pawl/model-elements';
import { conditionOf, many, one, text, type Element, type Findings } from '@pawl/model-xml';

/** What every element of a case is read with. */
export class Reading {
  private readonly roles: ReadonlyMap<string | undefined, Element>;

  constructor(
    main: Element,
    readonly findings: Findings,
  ) {
    this.roles = new Map(many(one(main, 'caseRoles'), 'role').map((role) => [role.id, role]));
  }

  term(owner: Element, what: string, term: Term, check = checkTerm): Term {
    const problem = check(term);
    if (problem !== undefined) this.findings.refuse(owner, `Its ${what} is faulty. ${problem}`);
    return term;
  }

  /** Of a rule or an if-part. One that states no condition holds. */
  condition(rule: Element): Term {
    return this.term(
      rule,
      'condition',
      conditionOf(rule, 'condition', this.findings) ?? 'true',
      checkCondition,
    );
  }

  /** A role's name is that of a group. moddle resolves some references to roles, and leaves others as text. */
  groups(owner: Element, property: string): string[] {
    const refs = [owner[property] ?? []].flat() as (Element | string)[];
    return refs
      .flatMap((ref) => (typeof ref === 'string' ? ref.trim().split(/\s+/) : (ref.id ?? '')))
      .map((id) => {
        if (!this.roles.has(id))
          this.findings.refuse(
            owner,
            `Its ${property} names ${JSON.stringify(id)}, which is no role of the case.`,
          );
        return text(this.roles.get(id), 'name') ?? id;
      });
  }
}
