const LOOKS = 4;

/** Notices that this process has stood still, because it was paused, starved or blocked. */
export class StallWatch {
  private seenAt = performance.now();
  private stalled = false;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly longestMs: number,
    onStall: () => void,
  ) {
    this.timer = setInterval(() => {
      if (this.hasStalled()) onStall();
    }, longestMs / LOOKS).unref();
  }

  /** It looks for itself, since on waking a socket may be read before the timer fires. */
  hasStalled(): boolean {
    const now = performance.now();
    this.stalled ||= now - this.seenAt > this.longestMs;
    this.seenAt = now;
    return this.stalled;
  }

  close(): void {
    clearInterval(this.timer);
  }
}
