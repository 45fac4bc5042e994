import type { InputKeys } from '@pawl/descriptor';
import { isAgentRun, PawlError, type FilePart, type Json, type JsonObject, type RunType } from '@pawl/kernel';
import type { Connection } from './connection/connection.ts';
import { hasCode } from './has-code.ts';

/** What the command line says of a run's input. */
export interface InputOptions {
  readonly prompt?: string;
  /** The files of `--attach`, which follow the prompt. */
  readonly files?: readonly FilePart[];
  readonly input?: JsonObject;
  readonly maxSteps?: number;
  readonly maxTokens?: number;
  readonly deadline?: number;
  readonly workflowResume?: string;
  readonly workflowResumeForce?: boolean;
}

/** An agent takes `--input` and `--prompt` as its inputs. Any other run starts with them as its variables. */
export function inputOf(type: RunType, keys: InputKeys, ref: string, options: InputOptions): JsonObject {
  const { input, files = [], maxSteps, maxTokens, deadline } = options;
  const prompt = withFiles(options.prompt ?? input?.prompt, files);
  const { workflowResume: resume, workflowResumeForce: resumeForce } = options;
  const ofWorkflows = { maxSteps, maxTokens, deadlineSeconds: deadline, resume, resumeForce };
  if (type !== 'workflow:run' && Object.values(ofWorkflows).some((value) => value !== undefined)) {
    throw invalid(
      "--max-steps, --max-tokens, --deadline and --workflow-resume are for workflows. An agent's limits are in its spec.",
    );
  }
  if (resumeForce && resume === undefined) throw invalid('--workflow-resume-force needs --workflow-resume.');
  if (isAgentRun(type) && prompt === undefined) {
    throw invalid('The agent needs a task. Give it one with --prompt.');
  }

  const values = prompt === undefined ? input : { ...input, prompt };
  if (keys.variables === undefined) return { ...values, [keys.ref]: ref };
  return { [keys.ref]: ref, [keys.variables]: values, ...(type === 'workflow:run' && ofWorkflows) };
}

function withFiles(prompt: Json | undefined, files: readonly FilePart[]): Json | undefined {
  if (files.length === 0) return prompt;
  return [typeof prompt === 'string' ? { type: 'text', text: prompt } : (prompt ?? []), [...files]].flat();
}

/** What is published under a ref tells the type. Where that is nothing, or cannot be seen, it is an agent's. */
export async function typeOfRef(connection: Connection, ref: string): Promise<RunType> {
  const published = await connection
    .use(({ definitions }) => definitions.list())
    .catch((error: unknown) => {
      if (hasCode(error, 'FORBIDDEN')) return [];
      throw error;
    });
  const { DESCRIPTORS } = await import('@pawl/definitions');
  const [name] = ref.split('@');
  const types = published
    .filter((each) => each.ref === name)
    .map(({ kind }) => DESCRIPTORS[kind].runTypes[0]);
  if (types.length > 1) throw invalid(`${name} names several definitions. Add --type ${types.join(' or ')}.`);
  return types[0] ?? 'agent:run';
}

function invalid(message: string): PawlError {
  return new PawlError('INVALID_INPUT', message);
}
