import type { DefinitionFile } from '@pawl/definitions';
import type { JsonObject } from '@pawl/kernel';
import { ours, tag } from '@pawl/random-definitions';

// The pieces from which the workload's graphs, processes and cases are written.

const EXTENSIONS = 'https://kirto.dev/spec/flow';

export type Inputs = Readonly<Record<string, string>>;

export function taskDefinition(type: string, inputs: Inputs): string {
  return ours(
    'taskDefinition',
    { type },
    ...Object.entries(inputs).map(([name, value]) => tag('p:input', { name, value })),
  );
}

/** A graph that visits its nodes in order, each by the first of its labels, and goes on past errors. */
export function graphOf(nodes: readonly JsonObject[]): JsonObject {
  const linked = nodes.map((node, index): [string, JsonObject] => {
    const next = `n${index + 1}`;
    return [
      `n${index}`,
      { ...node, edges: node.kind === 'human' ? { replied: next } : { ok: next, error: next } },
    ];
  });
  const halt = { kind: 'halt', status: 'completed' };
  return { start: 'n0', nodes: { ...Object.fromEntries(linked), [`n${nodes.length}`]: halt } };
}

export function toolNode(name: string, args: JsonObject): JsonObject {
  const [server, tool] = name.split(':');
  return { kind: 'tool', server, tool, args };
}

/** Sequence flows that join these elements in a row. */
export function flowsThrough(...ids: string[]): string {
  return ids
    .slice(1)
    .map((targetRef, index) =>
      tag('sequenceFlow', { id: `to-${targetRef}-${index}`, sourceRef: ids[index], targetRef }),
    )
    .join('');
}

export function bpmnFile(name: string, ...roots: string[]): DefinitionFile {
  const namespaces = {
    xmlns: 'http://www.omg.org/spec/BPMN/20100524/MODEL',
    'xmlns:p': `${EXTENSIONS}/bpmn`,
  };
  return { file: `${name}.bpmn`, source: tag('definitions', namespaces, ...roots) };
}

export function cmmnFile(name: string, ...content: string[]): DefinitionFile {
  const namespaces = {
    xmlns: 'http://www.omg.org/spec/CMMN/20151109/MODEL',
    'xmlns:p': `${EXTENSIONS}/cmmn`,
  };
  const plan = tag('casePlanModel', { id: 'plan', autoComplete: 'true' }, ...content);
  return { file: `${name}.cmmn`, source: tag('definitions', namespaces, tag('case', { id: name }, plan)) };
}

/** A required use of the definition `<id>-def`. With `after`, it waits for that item's standard event. */
export function planItem(id: string, after?: readonly [string, string]): string {
  const control = tag('itemControl', {}, tag('requiredRule'));
  const entry = after ? tag('entryCriterion', { sentryRef: `${id}-sentry` }) : '';
  const sentry = after ? tag('sentry', { id: `${id}-sentry` }, onPart('planItemOnPart', after)) : '';
  return tag('planItem', { id, definitionRef: `${id}-def` }, control, entry) + sentry;
}

export function onPart(kind: string, [sourceRef, event]: readonly [string, string]): string {
  return tag(kind, { sourceRef }, tag('standardEvent', {}, event));
}
