import { childFor } from '@pawl/calls';
import { NAMESPACE, namespaceOf } from '@pawl/kernel';
import { checkSource, checkTerm, type TaskDefinition } from '@pawl/model-elements';
import { extensionsOf, kindOf, type Element } from './element.ts';
import type { Findings } from './findings.ts';

export const EXTENSIONS = {
  bpmn: 'https://kirto.dev/spec/flow/bpmn',
  cmmn: 'https://kirto.dev/spec/flow/cmmn',
} as const;

/** Either namespace will do, so that a task can be moved between a process and a case as it is. */
export function isOurs({ $descriptor }: Element): boolean {
  return Object.values<string>(EXTENSIONS).includes($descriptor.ns.uri ?? '');
}

/** An element's `taskDefinition`, whatever its prefix. Nothing, if it has none. */
export function taskDefinitionOf(owner: Element, findings: Findings): TaskDefinition | undefined {
  const [definition, another] = extensionsOf(owner).filter(
    (each) => isOurs(each) && kindOf(each) === 'taskDefinition',
  );
  if (!definition) return undefined;
  if (another) findings.refuse(owner, 'It has more than one taskDefinition.');

  const { type = '' } = attributesOf(definition, ['type'], owner, findings);
  if (!childFor(type, {}) && !(/:./.test(type) && NAMESPACE.test(namespaceOf(type)))) {
    findings.refuse(
      owner,
      `The type of its taskDefinition must be a capability such as agent:run or http:request, not ${JSON.stringify(type)}.`,
    );
  }
  return { type, ...mappingsIn(definition, owner, findings) };
}

/** The `input` and `output` children of one of our elements. */
export function mappingsIn(
  parent: Element,
  owner: Element,
  findings: Findings,
): Omit<TaskDefinition, 'type'> {
  const children = parent.$children ?? [];
  for (const child of children.filter(
    (each) => !isOurs(each) || !['input', 'output'].includes(kindOf(each)),
  )) {
    findings.refuse(owner, `Its ${kindOf(parent)} takes only input and output, not ${child.$type}.`);
  }

  function read(
    kind: string,
    field: string,
    check: (text: string) => string | undefined,
  ): [string, string | undefined][] {
    const names = new Set<string>();
    return children
      .filter((child) => kindOf(child) === kind)
      .map((child) => {
        const { name = '', [field]: text = child.$body } = attributesOf(
          child,
          ['name', field],
          owner,
          findings,
        );
        const problem =
          name === '' ? 'It needs a name.' : names.has(name) ? 'It comes twice.' : text && check(text);
        if (problem) findings.refuse(owner, `Its ${kind} ${JSON.stringify(name)} is faulty. ${problem}`);
        names.add(name);
        return [name, text];
      });
  }
  return {
    inputs: read('input', 'value', checkTerm).map(([name, value]) => ({ name, value })),
    outputs: read('output', 'source', checkSource).map(([name, source]) => ({
      name,
      source: source === '' ? undefined : source,
    })),
  };
}

/** Refuses any attribute but the known ones and those of other namespaces. */
export function attributesOf(
  element: Element,
  known: readonly string[],
  owner: Element,
  findings: Findings,
): Partial<Record<string, string>> {
  const names = Object.keys(element).filter((name) => !/^\$|:|^xmlns$/.test(name));
  for (const name of names.filter((each) => !known.includes(each))) {
    findings.refuse(
      owner,
      `Its ${kindOf(element)} has no attribute ${JSON.stringify(name)}. It takes ${known.join(' and ')}.`,
    );
  }
  return Object.fromEntries(names.map((name) => [name, element[name] as string]));
}
