import type { Result } from './simulate.ts';

/** The results of many seeds, added up. */
export class Batch {
  seeds = 0;
  steps = 0;
  virtualMs = 0;
  readonly reached: Record<string, number> = {};
  readonly failures: Result[] = [];

  add(result: Result): void {
    this.seeds++;
    this.steps += result.steps;
    this.virtualMs += result.virtualMs;
    for (const [what, count] of Object.entries(result.reached))
      this.reached[what] = (this.reached[what] ?? 0) + count;
    if (result.violations.length > 0) this.failures.push(result);
  }
}

export function describeFailure({ seed, violations }: Result): string {
  return [
    `Seed ${seed} failed.`,
    ...violations.map(({ invariant, detail }) => `  Violated: ${invariant}. ${detail}`),
    `  Reproduce it, with a trace: npm run simulate -- --seed ${seed}`,
  ].join('\n');
}
