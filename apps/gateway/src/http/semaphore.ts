interface Waiter {
  readonly amount: number;
  readonly admit: () => void;
}

/** Returns what is still held of an amount, but for `kept`. */
export type Release = (kept?: number) => void;

/** Shares out a capacity. Whoever fits goes first, so a small request does not queue behind large ones. */
export class Semaphore {
  private waiters = new Set<Waiter>();

  constructor(private free: number) {}

  /** Waits until the amount is free, at the front of the queue if `urgent`. Rejects when the signal aborts. */
  async acquire(amount: number, signal: AbortSignal, urgent = false): Promise<Release> {
    signal.throwIfAborted();
    if (amount <= this.free) this.free -= amount;
    else await this.wait(amount, signal, urgent);
    let held = amount;
    return (kept = 0) => {
      this.free += Math.max(held - kept, 0);
      held = Math.min(held, kept);
      this.admitWaiters();
    };
  }

  private wait(amount: number, signal: AbortSignal, urgent: boolean): Promise<void> {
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
      if (urgent) this.waiters = new Set([waiter, ...this.waiters]);
      else this.waiters.add(waiter);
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
