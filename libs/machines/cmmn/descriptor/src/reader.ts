import type { ParsedCase } from '@pawl/cmmn-reader';
import type { Reader } from '@pawl/descriptor';

let library: Promise<{ parseCase: typeof parseCase }> | undefined;

/** The XML libraries are large, so they are loaded when the first case is read. */
export async function parseCase(source: string): Promise<ParsedCase> {
  library ??= import('@pawl/cmmn-reader');
  return (await library).parseCase(source);
}

export const caseReader: Reader<Promise<ParsedCase>, 'case'> = {
  kind: 'case',
  extension: '.cmmn',
  parse: parseCase,
  async check({ source }) {
    const parsed = await parseCase(source);
    return parsed.ok ? { ref: parsed.model.id, notices: parsed.notices } : parsed.problems;
  },
  // Besides a human task, an item waits for people if one of them must start it or make it occur.
  async humanSteps(source) {
    const parsed = await parseCase(source);
    if (!parsed.ok) return [];
    return Object.values(parsed.model.items).flatMap((item) => {
      const { id, kind, roles, manualActivation } = item;
      if (kind === 'humanTask' && item.blocking) return { id, groups: item.groups };
      return kind === 'userEventListener' || manualActivation !== undefined ? { id, groups: roles } : [];
    });
  },
};
