import type { Process } from '@pawl/bpmn';
import { MODEL_REF } from '@pawl/calls';
import { kindOf, many, readXml, type Element, type Findings } from '@pawl/model-xml';
import type { Problem } from '@pawl/schema';
// @ts-expect-error -- The package has types for its elements, and none for its entry.
import { BpmnModdle } from 'bpmn-moddle';
import { calledIn, readProcess } from './scope.ts';

export type ParsedProcesses =
  | {
      readonly ok: true;
      /** The id of the main process. */
      readonly ref: string;
      /** The ids of the processes that a caller may start: the main one, and those that no other calls. */
      readonly roots: readonly string[];
      readonly processes: readonly Process[];
      readonly notices: readonly string[];
    }
  | { readonly ok: false; readonly problems: Problem[] };

const Moddle = BpmnModdle as new () => object;

/** Reads a BPMN 2.0 file. Its main process is the first executable one that no other in the file calls. */
export async function parseProcesses(source: string): Promise<ParsedProcesses> {
  const read = await readXml(source, { model: new Moddle(), rootType: 'bpmn:Definitions' });
  if (!read.ok) return read;
  const { root, findings } = read;
  const roots = many(root, 'rootElements');
  const chosen = executable(roots, findings);
  const file = {
    findings,
    processes: new Set(chosen.map(({ id }) => id)),
    globalTasks: new Set(roots.filter((each) => kindOf(each).startsWith('global')).map(({ id }) => id)),
  };
  const processes = chosen.map((process) => readProcess(process, file));

  const called = new Set(chosen.flatMap((process) => calledIn(process).filter((id) => id !== process.id)));
  const main = chosen.find(({ id }) => !called.has(id ?? '')) ?? chosen[0];
  const ref = main?.id ?? '';
  if (!main) findings.add({ message: 'The file has no process with anything in it.' });
  else if (!MODEL_REF.test(ref)) {
    findings.refuse(
      main,
      'Its id names the definition, and must be up to 128 letters, digits, "_", "-" and ".".',
    );
  }
  const others = chosen.filter((each) => each !== main && !called.has(each.id ?? ''));
  for (const other of others) {
    findings.notice(
      other,
      `The file is published as ${ref}. To start this process, add its id as processId.`,
    );
  }
  if (findings.problems.length === 0)
    return {
      ok: true,
      ref,
      roots: [ref, ...others.map(({ id = '' }) => id)],
      processes,
      notices: findings.notices,
    };
  return { ok: false, problems: findings.problems };
}

/** Modellers mark a process as not executable by default, so the mark counts only beside a process that lacks it. */
function executable(roots: readonly Element[], findings: Findings): Element[] {
  const all = roots.filter((each) => kindOf(each) === 'process' && many(each, 'flowElements').length > 0);
  const unmarked = all.filter(({ isExecutable }) => isExecutable !== false);
  const called = new Set(unmarked.flatMap(calledIn));
  const uncalled = new Set(unmarked.map(({ id = '' }) => id).filter((id) => !called.has(id)));
  return all.filter((process) => {
    if (process.isExecutable !== false) return true;
    const runs = unmarked.length === 0 || called.has(process.id ?? '');
    const stranded = runs ? undefined : calledIn(process).find((id) => uncalled.has(id));
    if (stranded !== undefined) {
      findings.refuse(
        process,
        `It calls ${stranded}, which would start without it. Mark it as executable, or move it to another file.`,
      );
    }
    findings.notice(
      process,
      `It is marked as not executable, ${runs ? 'and can be run all the same' : 'and is left out'}.`,
    );
    return runs;
  });
}
