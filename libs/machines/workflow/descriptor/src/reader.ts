import { REF } from '@pawl/calls';
import type { Reader } from '@pawl/descriptor';
import { allNodes, parseGraph, type ParsedGraph } from '@pawl/workflow';

const EXTENSION = '.json';

export const workflowReader: Reader<ParsedGraph, 'workflow'> = {
  kind: 'workflow',
  extension: EXTENSION,
  parse: parseGraph,
  check({ file, source }) {
    const parsed = parseGraph(source);
    if (!parsed.ok) return parsed.problems;
    const ref = file.split(/[/\\]/).at(-1)?.slice(0, -EXTENSION.length) ?? '';
    if (REF.test(ref)) return { ref, notices: parsed.notices };
    const message =
      'A workflow is named after its file. Name that with up to 64 letters, digits, "-" and "_".';
    return [{ message }];
  },
  humanSteps(source) {
    const parsed = parseGraph(source);
    if (!parsed.ok) return [];
    return [...allNodes(parsed.graph)].flatMap(([path, { kind, approvers = [] }]) =>
      kind === 'human' ? { id: path.filter((step) => step !== 'nodes').join('/'), groups: approvers } : [],
    );
  },
};
