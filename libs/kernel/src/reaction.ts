import type { KernelEvent } from './event.ts';
import type { Trigger } from './machine.ts';

/** The kernel's own part of a decision: what it records, and what it then tells the machine. */
export interface Reaction {
  readonly events: readonly KernelEvent[];
  readonly next?: Trigger;
}

export const IGNORED: Reaction = { events: [] };

export function warningEvents(warnings: readonly string[]): KernelEvent[] {
  return warnings.map((message) => ({ type: 'run.warned', data: { message } }));
}

export function prependEvents(events: readonly KernelEvent[], reaction: Reaction): Reaction {
  return { ...reaction, events: [...events, ...reaction.events] };
}
