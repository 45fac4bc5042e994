import type { Clock } from '@pawl/ports';
import { EPOCH } from './scheduler.ts';

/** Receipts and scheduled runs are named at random. The names steer nothing, and would make equal traces differ. */
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;

export function withoutRandomNames(text: string): string {
  return text.replace(UUID, '*');
}

/** What a simulation did: a line for each step if anyone reads them, and a count of what is of note. */
export class Trace {
  readonly reached: Record<string, number> = {};

  constructor(
    private readonly clock: Clock,
    private readonly print?: (line: string) => void,
  ) {}

  say(who: string, what: string): void {
    if (!this.print) return;
    const seconds = ((this.clock.now() - EPOCH) / 1000).toFixed(3);
    this.print(`${seconds.padStart(8)} ${who.padEnd(12)} ${withoutRandomNames(what)}`);
  }

  count(what: string): void {
    this.reached[what] = (this.reached[what] ?? 0) + 1;
  }
}
