import type { ParsedProcesses } from '@pawl/bpmn-reader';
import type { Reader } from '@pawl/descriptor';

let library: Promise<{ parseProcesses: typeof parseProcesses }> | undefined;

/** The XML libraries are large, so they are loaded when the first process is read. */
export async function parseProcesses(source: string): Promise<ParsedProcesses> {
  library ??= import('@pawl/bpmn-reader');
  return (await library).parseProcesses(source);
}

export const processReader: Reader<Promise<ParsedProcesses>, 'process'> = {
  kind: 'process',
  extension: '.bpmn',
  parse: parseProcesses,
  async check({ source }) {
    const parsed = await parseProcesses(source);
    return parsed.ok ? { ref: parsed.ref, notices: parsed.notices } : parsed.problems;
  },
  async humanSteps(source) {
    const parsed = await parseProcesses(source);
    if (!parsed.ok) return [];
    return parsed.processes
      .flatMap(({ nodes }) => Object.values(nodes))
      .flatMap((node) => (node.kind === 'user' ? { id: node.id, groups: node.groups } : []));
  },
};
