import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { iso } from '@pawl/kernel';
import { answerRollCalls, type Core } from '@pawl/runtime';
import type { Duties } from '@pawl/transport';
import manifest from 'pawl/package.json' with { type: 'json' };
import type { Phase } from './phase.ts';

/** Shows this process in the fleet until the signal aborts. */
export function bePresent(core: Core, duties: Duties, phase: Phase, signal: AbortSignal): Promise<void> {
  const identity = {
    id: randomUUID(),
    host: hostname(),
    version: manifest.version,
    services: [...duties.services].sort(),
    startedAt: iso(core.clock.now()),
  };
  const queues = [...duties.feeds.values()].flatMap(({ sources }) => sources.map(({ name }) => name)).sort();
  const throttled = (): Record<string, number> =>
    Object.fromEntries(
      [...duties.feeds.values()].flatMap((feed) => Object.entries(feed.throttled?.() ?? {})),
    );
  return answerRollCalls(
    core,
    () => ({ ...identity, queues: phase.serving ? queues : [], throttled: throttled() }),
    signal,
  );
}
