import type { KernelEvent } from './event.ts';
import type { Cue } from './machine.ts';

/** The kernel's own part of a decision: what it records, and what it then tells the machine. */
export interface Reaction {
  readonly events: readonly KernelEvent[];
  readonly next?: Cue;
}

export const IGNORED: Reaction = { events: [] };
