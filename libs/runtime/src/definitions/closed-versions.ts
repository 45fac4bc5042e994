import { parseRef, MODEL_REF } from '@pawl/calls';
import { DESCRIPTORS, descriptorOf, type DefinitionKind } from '@pawl/definitions';
import type { HumanStep } from '@pawl/descriptor';
import { isFromAdmin, PawlError, type Start } from '@pawl/kernel';
import { currentVersion, isStaged, type History, type Revision } from './definitions.ts';

// Naming a version must be no way round a person. A version that lacks a human step of the current one is therefore
// closed to callers and to other definitions, and a draft is closed to callers. An admin may start either.

/** Throws `FORBIDDEN` if the start names a closed version. */
export async function assertVersionOpen(start: Start, definitions: Revision): Promise<void> {
  const { inputKeys, reader } = descriptorOf(start.type);
  const ref = start.input[inputKeys.ref];
  if (typeof ref !== 'string' || isExempt(start)) return;
  const { kind } = reader;
  const name = parseRef(ref, MODEL_REF)?.name;
  const wanted = definitions.resolve(kind, ref);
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
  if (!current || (await DESCRIPTORS[kind].reader.humanSteps(current.source)).length === 0) return [];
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
  const { reader } = DESCRIPTORS[kind];
  const steps = await reader.humanSteps(current);
  return steps.length === 0 ? [] : missingSteps(steps, await reader.humanSteps(other));
}

/** The ids of the steps that the other version lacks, or lets someone else answer. */
function missingSteps(steps: readonly HumanStep[], other: readonly HumanStep[]): string[] {
  const keyOf = ({ id, groups }: HumanStep): string => JSON.stringify([id, ...groups.toSorted()]);
  const present = new Set(other.map(keyOf));
  return steps.filter((step) => !present.has(keyOf(step))).map(({ id }) => id);
}
