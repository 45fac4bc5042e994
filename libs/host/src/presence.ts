import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { iso } from '@pawl/kernel';
import { encodePresence, type Presence } from '@pawl/protocol';
import { answerRollCalls, type BaseCore } from '@pawl/runtime';
import type { Lifecycle } from '@pawl/transport';
import manifest from 'pawl/package.json' with { type: 'json' };
import type { Phase } from './phase.ts';

/** Shows this process in the fleet. */
export class FleetMember {
  private readonly id = randomUUID();
  private readonly startedAt: string;

  constructor(
    private readonly core: BaseCore,
    private readonly lifecycle: Lifecycle,
    private readonly phase: Phase,
  ) {
    this.startedAt = iso(core.clock.now());
  }

  /** Answers until the signal aborts. */
  answerRollCalls(signal: AbortSignal): Promise<void> {
    const readAhead = this.core.readAhead.counts;
    return answerRollCalls(
      this.core,
      () => ({ ...this.presence(), throttled: this.throttled(), readAhead: Object.fromEntries(readAhead) }),
      signal,
    );
  }

  /** Lists this process in the broker's roster, so that it counts even when it is too busy to answer a roll call. */
  async joinRoster(signal: AbortSignal): Promise<void> {
    await this.core.broker?.roster?.join(this.id, encodePresence(this.presence()), signal);
  }

  private presence(): Presence {
    const { feeds, services } = this.lifecycle;
    const queues = [...feeds.values()].flatMap(({ sources }) => sources.map(({ name }) => name));
    return {
      id: this.id,
      host: hostname(),
      version: manifest.version,
      services: [...services].sort(),
      queues: this.phase.serving ? [...new Set(queues)].sort() : [],
      startedAt: this.startedAt,
    };
  }

  private throttled(): Record<string, number> {
    const feeds = [...this.lifecycle.feeds.values()];
    return Object.fromEntries(feeds.flatMap((feed) => Object.entries(feed.throttled?.() ?? {})));
  }
}
