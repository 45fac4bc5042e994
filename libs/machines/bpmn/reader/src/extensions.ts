import { extensionsOf, EXTENSIONS, isOurs, kindOf, type Element, type Findings } from '@pawl/model-xml';

const ENGINES =
  /camunda\.org\/schema\/(1\.0\/bpmn|zeebe)|activiti\.org\/bpmn|flowable\.org\/bpmn|operaton\.org\/schema/;

/** What other engines do with these changes the course of a run, or who may act in it. */
const DECISIVE = new Set(
  `ioMapping inputOutput in out script connector class delegateExpression expression executionListener executionListeners
  taskListener taskListeners assignee candidateUsers candidateStarterGroups candidateStarterUsers collection elementVariable
  loopCharacteristics skipExpression errorEventDefinition errorCodeVariable errorMessageVariable escalationCodeVariable
  calledElement calledElementVersion calledDecision variableMappingClass resource candidateGroups
  assignmentDefinition mapException`.split(/\s+/),
);

/** What an element carries beyond the standard. Reading takes a part, and `close` answers for the rest. */
export class Extensions {
  private readonly elements: Set<Element>;
  private readonly attributes: Map<string, string>;

  constructor(
    private readonly owner: Element,
    private readonly findings: Findings,
  ) {
    this.elements = new Set(
      extensionsOf(owner).filter((each) => isOurs(each) || ENGINES.test(each.$descriptor.ns.uri ?? '')),
    );
    this.attributes = new Map(
      Object.entries(owner.$attrs ?? {}).filter(([name]) => {
        const uri = uriOf(owner, name.split(':')[0] ?? '');
        return ENGINES.test(uri) || Object.values<string>(EXTENSIONS).includes(uri);
      }),
    );
  }

  /** One of our elements. Where another engine's of that name means the same, `anyones` takes that too. */
  element(kind: string, anyones = false): Element | undefined {
    const found = [...this.elements].find((each) => kindOf(each) === kind && (anyones || isOurs(each)));
    if (found) this.elements.delete(found);
    return found;
  }

  /** An attribute that means the same in our namespace and in other engines'. */
  attribute(name: string): string | undefined {
    const [key = '', value] = [...this.attributes].find(([each]) => each.endsWith(`:${name}`)) ?? [];
    this.attributes.delete(key);
    return value;
  }

  /** Whether there is an element or an attribute of this name that has not been taken. */
  has(name: string): boolean {
    return (
      [...this.elements].some((each) => kindOf(each) === name) ||
      [...this.attributes.keys()].some((each) => each.endsWith(`:${name}`))
    );
  }

  close(): void {
    const { owner, findings } = this;
    const rest = [
      ...[...this.elements].map((each) => ({ name: each.$type, ours: isOurs(each) })),
      ...[...this.attributes.keys()].map((name) => ({
        name,
        ours: !ENGINES.test(uriOf(owner, name.split(':')[0] ?? '')),
      })),
    ];
    const idle = new Set<string>();
    for (const { name, ours } of rest) {
      const local = name.replace(/^.*:(.)/, (_, initial: string) => initial.toLowerCase());
      if (ours) findings.refuse(owner, `${name} has no meaning here, or comes twice.`);
      else if (DECISIVE.has(local))
        findings.refuse(owner, `${name} is another engine's, and Pawl cannot run it.`);
      else idle.add(name);
    }
    if (idle.size > 0) findings.notice(owner, `Pawl does not act on ${[...idle].join(', ')}.`);
  }
}

function uriOf(element: Element | undefined, prefix: string): string {
  return element ? (element.$attrs?.[`xmlns:${prefix}`] ?? uriOf(element.$parent, prefix)) : '';
}
