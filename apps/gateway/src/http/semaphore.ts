interface Waiter {
  readonly amount: number;
  readonly admit: () => void;
}

/** Returns what is still held of an amount, but for `kept`. */
export type Release = (kept?: number) => void;

/** Shares out a capacity. Whoever fits goes first, so a small request does not queue behind large ones. */
export class Semaphore {
  private readonly waiters = new Set<Waiter>();

  constructor(private free: number) {}

  /** Waits until the amount is free. Rejects when the signal aborts. */
  async acquire(amount: number, signal: AbortSignal): Promise<Release> {
    signal.throwIfAborted();
    if (amount <= this.free) this.free -= amount;
    else await this.wait(amount, signal);
    let held = amount;
    return (kept = 0) => {
      this.free += Math.max(held - kept, 0);
      held = Math.min(held, kept);
      this.admitWaiters();
    };
  }

  private wait(amount: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.waiters.delete(waiter);
        reject(signal.reason as Error);
      };
      const admit = (): void => {
        signal.removeEventListener('abort', leave);
        resolve();
      };
      const waiter = { amount, admit };
      this.waiters.add(waiter);
      signal.addEventListener('abort', leave);
    });
  }

  private admitWaiters(): void {
    for (const waiter of this.waiters) {
      if (this.free === 0) return;
      if (waiter.amount > this.free) continue;
      this.free -= waiter.amount;
      this.waiters.delete(waiter);
      waiter.admit();
    }
  }
}
