import TinyQueue from 'tinyqueue';

interface Timer {
  readonly key: string;
  readonly dueAt: number;
}

const byTime = (a: Timer, b: Timer): number => a.dueAt - b.dueAt;

/** Timers by key and by time. */
export class TimerHeap {
  private readonly armed = new Map<string, Timer>();
  /** Also holds withdrawn timers, until they come up or outnumber the rest. */
  private queue = new TinyQueue<Timer>([], byTime);

  /** With no time, withdraws the timer. */
  set(key: string, dueAt: number | undefined): void {
    if (dueAt === undefined) {
      this.armed.delete(key);
    } else {
      const timer = { key, dueAt };
      this.armed.set(key, timer);
      this.queue.push(timer);
    }
    if (this.queue.length > 2 * this.armed.size) this.queue = new TinyQueue([...this.armed.values()], byTime);
  }

  next(): number | undefined {
    return this.first()?.dueAt;
  }

  /** Removes and gives the earliest timers that are due. */
  takeDue(now: number, limit: number): Timer[] {
    const due: Timer[] = [];
    for (let timer = this.first(); timer && timer.dueAt <= now && due.length < limit; timer = this.first()) {
      this.armed.delete(timer.key);
      due.push(timer);
    }
    return due;
  }

  private first(): Timer | undefined {
    for (let timer = this.queue.peek(); timer; timer = this.queue.peek()) {
      if (this.armed.get(timer.key) === timer) return timer;
      this.queue.pop();
    }
    return undefined;
  }
}
