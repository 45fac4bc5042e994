import { parseSpec, type SpecDefaults } from '@pawl/agent';
import type { ParsedProcesses } from '@pawl/bpmn-reader';
import { REF } from '@pawl/calls';
import type { ParsedCase } from '@pawl/cmmn-reader';
import { PawlError, type RunType } from '@pawl/kernel';
import { formatProblem, normalizeSource, withPasteTraces, type Problem } from '@pawl/schema';
import { parseGraph } from '@pawl/workflow';
import {
  humanStepsOfCase,
  humanStepsOfProcesses,
  humanStepsOfWorkflow,
  type HumanStep,
} from './human-steps.ts';

export { missingSteps } from './human-steps.ts';

export const DEFINITION_KINDS = ['agent', 'workflow', 'process', 'case'] as const;
export type DefinitionKind = (typeof DEFINITION_KINDS)[number];

export interface DefinitionFile {
  /** Its name tells the definition's kind. */
  readonly file: string;
  readonly source: string;
}

export interface Definition {
  readonly kind: DefinitionKind;
  readonly ref: string;
  /** The same however the file was saved. */
  readonly source: string;
  /** What its author should know, though it is valid. */
  readonly notices: readonly string[];
}

/** A configured definition, as a process brings it at start-up. */
export interface DeployedFile extends Definition, DefinitionFile {
  /** When the file was last saved, in milliseconds since the epoch. */
  readonly modifiedAt: number;
}

type Checked = Pick<Definition, 'ref' | 'notices'> | Problem[];

interface Format {
  readonly extension: string;
  readonly runType: RunType;
  check(file: DefinitionFile, defaults: SpecDefaults): Checked | Promise<Checked>;
  /** What its author says that it is for. */
  describe?(source: string, defaults: SpecDefaults): string | undefined;
  /** An agent has none, because the gates of its current version bind its other versions. */
  humanSteps(source: string): HumanStep[] | Promise<HumanStep[]>;
}

export const FORMATS: Readonly<Record<DefinitionKind, Format>> = {
  agent: {
    extension: '.md',
    runType: 'agent:run',
    humanSteps: () => [],
    check({ source }, defaults) {
      const parsed = parseSpec(source, defaults);
      return parsed.ok ? { ref: parsed.spec.name, notices: parsed.notices } : parsed.problems;
    },
    describe(source, defaults) {
      const parsed = parseSpec(source, defaults);
      return parsed.ok ? parsed.spec.description : undefined;
    },
  },
  workflow: {
    extension: '.json',
    runType: 'workflow:run',
    humanSteps: (source) => humanStepsOfWorkflow(parseGraph(source)),
    check({ file, source }) {
      const parsed = parseGraph(source);
      if (!parsed.ok) return parsed.problems;
      const ref = file.split(/[/\\]/).at(-1)?.slice(0, -'.json'.length) ?? '';
      if (REF.test(ref)) return { ref, notices: parsed.notices };
      return [
        {
          message:
            'A workflow is named after its file. Name that with up to 64 letters, digits, "-" and "_".',
        },
      ];
    },
  },
  process: {
    extension: '.bpmn',
    runType: 'process:start',
    humanSteps: async (source) => humanStepsOfProcesses(await parseProcesses(source)),
    async check({ source }) {
      const parsed = await parseProcesses(source);
      return parsed.ok ? { ref: parsed.ref, notices: parsed.notices } : parsed.problems;
    },
  },
  case: {
    extension: '.cmmn',
    runType: 'case:start',
    humanSteps: async (source) => humanStepsOfCase(await parseCase(source)),
    async check({ source }) {
      const parsed = await parseCase(source);
      return parsed.ok ? { ref: parsed.model.id, notices: parsed.notices } : parsed.problems;
    },
  },
};

let processReader: Promise<{ parseProcesses: typeof parseProcesses }> | undefined;

/** The reader is loaded only when a process is met. */
export async function parseProcesses(source: string): Promise<ParsedProcesses> {
  processReader ??= import('@pawl/bpmn-reader');
  return (await processReader).parseProcesses(source);
}

let caseReader: Promise<{ parseCase: typeof parseCase }> | undefined;

/** The reader is loaded only when a case is met. */
export async function parseCase(source: string): Promise<ParsedCase> {
  caseReader ??= import('@pawl/cmmn-reader');
  return (await caseReader).parseCase(source);
}

/** Throws `INVALID_DEFINITION`, with one `file:line:column: problem` on each line of the message. */
export async function checkDefinition(
  { file, source }: DefinitionFile,
  defaults: SpecDefaults,
): Promise<Definition> {
  const kind = DEFINITION_KINDS.find((each) => file.toLowerCase().endsWith(FORMATS[each].extension));
  const known = DEFINITION_KINDS.map((each) => `${FORMATS[each].extension} (${each})`).join(', ');
  if (!kind) throw invalid(file, [{ message: `A definition's name ends in one of ${known}.` }]);
  const checked = await FORMATS[kind].check({ file, source }, defaults);
  if (Array.isArray(checked)) throw invalid(file, withPasteTraces(source, checked));
  return { kind, ...checked, source: normalizeSource(source) };
}

function invalid(file: string, problems: readonly Problem[]): PawlError {
  return new PawlError(
    'INVALID_DEFINITION',
    problems.map((problem) => formatProblem(file, problem)).join('\n'),
  );
}
