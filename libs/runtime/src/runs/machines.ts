import { descriptorOf } from '@pawl/definitions';
import { foldEntry, RUN_TYPES, type Entry, type Machines, type Run } from '@pawl/kernel';

export const MACHINES = Object.fromEntries(
  RUN_TYPES.map((type) => [type, descriptorOf(type).machine]),
) as Machines;

export function foldRun(entries: readonly Entry[]): Run | undefined {
  return entries.reduce<Run | undefined>((run, entry) => foldEntry(MACHINES, run, entry), undefined);
}
