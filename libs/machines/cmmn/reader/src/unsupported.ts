import { own } from '@pawl/kernel';
import { EXTENSIONS, extensionsOf, isOurs, kindOf, many, type Element, type Findings } from '@pawl/model-xml';

const NO_CASE_FILE = 'Pawl keeps variables, and no case file. Test a variable in an ifPart.';
const NO_PARAMETERS = 'Pawl passes variables by the input and output of its own mapping element.';

/** The elements of the standard that would change a run, and that Pawl cannot run. */
const UNSUPPORTED: Readonly<Record<string, string>> = {
  caseFileItemOnPart: NO_CASE_FILE,
  caseFileItemStartTrigger: NO_CASE_FILE,
  caseParameter: NO_PARAMETERS,
  parameterMapping: NO_PARAMETERS,
  decisionTask: 'Pawl runs no DMN decisions. Use a task that calls a capability.',
  eventListener: 'Nothing could raise it. Make it a userEventListener or a timerEventListener.',
  planFragment: 'Pawl cannot plan a fragment. Make it a stage.',
};

/** Our elements, and where each may stand. */
const OURS: Readonly<Record<string, readonly string[]>> = {
  taskDefinition: ['task'],
  mapping: ['humanTask', 'processTask', 'caseTask', 'milestone'],
};

const ENGINES = /camunda\.org\/schema\/1\.0\/cmmn|flowable\.org\/cmmn|operaton\.org\/schema/;
/** What other engines only show. All else of theirs changes the course of a run, or who may act in it. */
const COSMETIC =
  /:(formKey|priority|dueDate|followUpDate|historyTimeToLive|description|properties|formFieldValidation)$/;

/** Goes through the whole file, so that nothing which affects a run is passed over. */
export function refuseUnsupported(element: Element, findings: Findings): void {
  const kind = kindOf(element);
  const why = own(UNSUPPORTED, kind);
  if (why !== undefined) findings.refuse(element, why);
  if (kind === 'caseFileItem')
    findings.notice(element, 'Pawl keeps variables, and does not act on the case file.');
  if (kind === 'applicabilityRule' && !isApplied(element, element.$parent))
    findings.refuse(element, 'No item names it in its applicabilityRuleRefs, so it would hold nothing back.');
  if (element.contextRef) findings.refuse(element, `It has a contextRef. ${NO_CASE_FILE}`);
  if (element.mustUnderstand === true)
    findings.refuse(element, 'It must be understood, and Pawl does not know it.');

  const attributes = Object.keys(element.$attrs ?? {}).filter((name) => !isCandidateGroups(element, name));
  const extras = [
    ...attributes.map((name) => ({ name, uri: uriOf(element, name) })),
    ...extensionsOf(element)
      .filter((each) => !isOurs(each) || !own(OURS, kindOf(each))?.includes(kind))
      .map(({ $type, $descriptor }) => ({ name: $type, uri: $descriptor.ns.uri ?? '' })),
  ];
  for (const { name, uri } of extras) {
    if (isOurUri(uri)) findings.refuse(element, `${name} has no meaning here.`);
    else if (!name.includes(':') && name !== 'xmlns')
      findings.refuse(element, `It has no attribute ${JSON.stringify(name)}.`);
    else if (!ENGINES.test(uri)) continue;
    else if (COSMETIC.test(name)) findings.notice(element, `Pawl does not act on ${name}.`);
    else findings.refuse(element, `${name} is another engine's, and Pawl cannot run it.`);
  }
  for (const child of childrenOf(element)) refuseUnsupported(child, findings);
}

/** The attribute means the same in our namespace and in other engines'. */
export function candidateGroupsOf(element: Element): string | undefined {
  return Object.entries(element.$attrs ?? {}).find(([name]) => isCandidateGroups(element, name))?.[1];
}

function isCandidateGroups(element: Element, name: string): boolean {
  if (kindOf(element) !== 'humanTask' || !name.endsWith(':candidateGroups')) return false;
  const uri = uriOf(element, name);
  return isOurUri(uri) || ENGINES.test(uri);
}

function isApplied(rule: Element, item: Element | undefined): boolean {
  return (
    many(item, 'applicabilityRuleRefs').includes(rule) ||
    many(item, 'tableItems').some((each) => isApplied(rule, each))
  );
}

/** References are not enumerable, so these are the elements that it contains. */
function childrenOf(element: Element): Element[] {
  const values = Object.entries(element).flatMap(([key, value]) =>
    /^\$|^extensionElements$|^CMMNDI$/.test(key) ? [] : value,
  );
  return values.filter((value): value is Element => (value as Element | undefined)?.$parent === element);
}

function uriOf(element: Element | undefined, attribute: string): string {
  const [prefix = ''] = attribute.split(':');
  return element ? (element.$attrs?.[`xmlns:${prefix}`] ?? uriOf(element.$parent, attribute)) : '';
}

function isOurUri(uri: string): boolean {
  return Object.values<string>(EXTENSIONS).includes(uri);
}
