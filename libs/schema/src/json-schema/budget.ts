let left = Infinity;

/** Runs `work`, in which `spend` throws after `steps`. Steps are counted, never timed. */
export function withBudget<T>(steps: number, work: () => T): T {
  left = steps;
  try {
    return work();
  } finally {
    left = Infinity;
  }
}

export function spend(steps: number): void {
  left -= steps;
  if (left < 0) throw new Error('it takes too many steps to check');
}
