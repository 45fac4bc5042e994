import { EventEmitter } from 'node:events';
import type { Dispatch } from '@pawl/ports';
import type { SqliteQueues } from './queues.ts';
import type { Timers } from './timers.ts';

/** Carries out dispatches in two halves: what is stored, and what is told once that is durable. */
export class Dispatcher {
  private readonly signals = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly queues: SqliteQueues,
    private readonly timers: Timers,
  ) {}

  /** Call it within a write. */
  record(dispatches: readonly Dispatch[]): void {
    for (const dispatch of dispatches) {
      if (dispatch.kind === 'job') this.queues.add(dispatch.queue, dispatch.key, dispatch.body);
      if (dispatch.kind === 'recall') this.queues.recall(dispatch.queue, dispatch.key);
      if (dispatch.kind === 'timer') this.timers.record(dispatch);
    }
  }

  announce(dispatches: readonly Dispatch[]): void {
    for (const dispatch of dispatches) {
      if (dispatch.kind === 'timer') this.timers.announce(dispatch);
    }
    // Signals go last, so that a listener that throws cannot hide a timer.
    for (const dispatch of dispatches) {
      if (dispatch.kind === 'signal')
        this.signals.emit(eventOf(dispatch.topic), dispatch.body ?? new Uint8Array());
    }
  }

  listen(topic: string, listener: (body: Uint8Array) => void): () => void {
    const hear = (body: Uint8Array): void => listener(body);
    this.signals.on(eventOf(topic), hear);
    return () => this.signals.off(eventOf(topic), hear);
  }
}

/** Keeps topics apart from the names that an emitter treats specially, such as `error`. */
function eventOf(topic: string): string {
  return `signal:${topic}`;
}
