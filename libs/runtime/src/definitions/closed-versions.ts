import { parseRef, MODEL_REF } from '@pawl/calls';
import { DEFINITION_KINDS, FORMATS, missingSteps, type DefinitionKind } from '@pawl/definitions';
import { isAgentRun, PawlError, RUN_INPUTS, type Start } from '@pawl/kernel';
import { currentVersion, isStaged, type History, type Revision } from './definitions.ts';

// Naming a version must be no way round a person. A version that lacks a human step of the current one is therefore
// closed to callers and to other definitions, and a draft is closed to callers. An admin may start either.

/** Whether an admin sent this start. Nobody on NATS is one. */
export function isFromAdmin({ confined, reply }: Start): boolean {
  return !confined && reply === undefined;
}

/** Throws `FORBIDDEN` if the start names a closed version. */
export async function assertVersionOpen(start: Start, definitions: Revision): Promise<void> {
  const ref = start.input[RUN_INPUTS[start.type].ref];
  if (typeof ref !== 'string' || isExempt(start)) return;
  const type = isAgentRun(start.type) ? 'agent:run' : start.type;
  const kind = DEFINITION_KINDS.find((each) => FORMATS[each].runType === type);
  const name = parseRef(ref, MODEL_REF)?.name;
  const wanted = kind && definitions.resolve(kind, ref);
  if (!wanted || name === undefined) return;
  if (wanted.staged && !start.parent) {
    throw new PawlError(
      'FORBIDDEN',
      `${wanted.ref} is a draft. Only an admin may start it until it is published.`,
    );
  }

  const current = definitions.resolve(kind, name);
  if (!current || current.ref === wanted.ref) return;
  const skipped = await skippedSteps(kind, current.source, wanted.source);
  if (skipped.length === 0) return;
  throw new PawlError(
    'FORBIDDEN',
    `${wanted.ref} is closed, because ${current.ref} asks a person at ${skipped.join(', ')}. Start ${name} without a version.`,
  );
}

/** A process that calls another of its own file stays within a version that has been admitted. */
function isExempt(start: Start): boolean {
  return start.parent
    ? start.type === 'process:start' && start.input.processId !== undefined
    : isFromAdmin(start);
}

/** Tells an author which published versions the current one closes. */
export async function closureNotices(history: History): Promise<string[]> {
  const { kind, ref, versions } = history;
  const current = versions[(currentVersion(history) ?? 0) - 1];
  if (!current || (await FORMATS[kind].humanSteps(current.source)).length === 0) return [];
  const closed: string[] = [];
  for (const [index, { source }] of versions.entries()) {
    if (!isStaged(history, index + 1) && (await skippedSteps(kind, current.source, source)).length > 0)
      closed.push(`${ref}@${index + 1}`);
  }
  return closed.length === 0
    ? []
    : [
        `Callers can no longer start ${closed.join(', ')}, since that would skip a human step of this version.`,
      ];
}

async function skippedSteps(kind: DefinitionKind, current: string, other: string): Promise<string[]> {
  const format = FORMATS[kind];
  const steps = await format.humanSteps(current);
  return steps.length === 0 ? [] : missingSteps(steps, await format.humanSteps(other));
}
