import type { Clock } from '@pawl/ports';

/**
 * The life of one simulated process. Its code goes on only when this clock calls it back, so holding the
 * callbacks freezes it and dropping them kills it, with no chance to clean up.
 */
export class Process implements Clock {
  alive = true;
  /** Whether it has ever been frozen, and so may be working on jobs that have since gone elsewhere. */
  hasFrozen = false;
  private frozenUntil = 0;
  private readonly mourners = new Set<() => void>();

  constructor(
    readonly name: string,
    private readonly clock: Clock,
  ) {}

  now(): number {
    return this.clock.now();
  }

  after(ms: number, callback: () => void): () => void {
    const ring = (): void => {
      if (!this.alive) return;
      const frozenFor = this.frozenUntil - this.now();
      if (frozenFor > 0) cancel = this.clock.after(frozenFor, ring);
      else callback();
    };
    let cancel = this.clock.after(ms, ring);
    return () => cancel();
  }

  freeze(ms: number): void {
    this.hasFrozen = true;
    this.frozenUntil = Math.max(this.frozenUntil, this.now() + ms);
  }

  kill(): void {
    if (!this.alive) return;
    this.alive = false;
    for (const mourn of this.mourners) mourn();
  }

  /** Calls back when the process dies, unless the returned function is called first. */
  onExit(callback: () => void): () => void {
    this.mourners.add(callback);
    return () => this.mourners.delete(callback);
  }
}
