import { randomUUID } from 'node:crypto';
import { isAgentRun, iso, namespaceOf, type Call, type Event, type Pause, type Run } from '@pawl/kernel';
import type { Dispatch } from '@pawl/ports';
import type { Jobs } from '../jobs/jobs.ts';
import { Ledger, type Store } from '../journal/ledger.ts';

const LOG = 'pauses';

/** By target, oldest first. */
export type PausesInForce = ReadonlyMap<string, Pause>;

type PauseEvent = Event<'pause.placed', Pause> | Event<'pause.lifted', { target: string; by: string }>;

/** What operators have paused, as one log that the whole fleet reads before each call. */
export class Pauses {
  private readonly ledger: Ledger<PausesInForce, PauseEvent>;
  private reading?: Promise<PausesInForce>;
  private nextReading?: Promise<PausesInForce>;

  constructor(
    store: Store,
    private readonly jobs: Jobs,
  ) {
    this.ledger = new Ledger<PausesInForce, PauseEvent>(store, {
      kind: 'store',
      initial: new Map(),
      fold: (pauses, { events }) => events.reduce(evolve, pauses),
    });
  }

  /** Has every pause that was placed before this call. Those who ask during one read share the next. */
  inForce(): Promise<PausesInForce> {
    if (!this.reading)
      return (this.reading = this.ledger.load(LOG).finally(() => (this.reading = undefined)));
    const readAgain = (): Promise<PausesInForce> => {
      this.nextReading = undefined;
      return this.reading ?? this.inForce();
    };
    return (this.nextReading ??= this.reading.then(readAgain, readAgain));
  }

  /** Gives the target's pause. One that is already in force stays as it is. */
  async place(request: Omit<Pause, 'at'>): Promise<Pause> {
    const { target } = request;
    const { before, at } = await this.change(target, (pauses, now) =>
      pauses.has(target) ? [] : [{ type: 'pause.placed', data: { ...request, at: iso(now) } }],
    );
    return before.get(target) ?? { ...request, at: iso(at) };
  }

  /** Gives the pause that it lifted, if there was one. */
  async lift(target: string, by: string): Promise<Pause | undefined> {
    const { before } = await this.change(target, (pauses) =>
      pauses.has(target) ? [{ type: 'pause.lifted', data: { target, by } }] : [],
    );
    return before.get(target);
  }

  /** The job that has a reducer bring the runs in line with a target's pause. */
  changeJob(target: string, replyTo?: string): Promise<Dispatch> {
    const input = { type: 'pause-changed', target } as const;
    return this.jobs.input(`${LOG}.${randomUUID()}`, { runId: LOG, replyTo, input });
  }

  /** The same entry has a reducer bring the runs in line, so that this happens even after a crash. */
  private change(
    target: string,
    decide: (pauses: PausesInForce, now: number) => PauseEvent[],
  ): Promise<{ before: PausesInForce; at: number }> {
    return this.ledger.update(LOG, (pauses, now) => ({
      input: { type: 'pause-changed', target },
      events: decide(pauses, now),
      consequences: async () => ({ dispatches: [await this.changeJob(target)] }),
    }));
  }
}

/** The pause that holds a call. `lineage` is its run and that run's ancestors, whose pauses cover all below them. */
export function findPause(pauses: PausesInForce, call: Call, lineage: readonly Run[]): Pause | undefined {
  if (pauses.size === 0) return undefined;
  const targets = [...lineage.flatMap(targetsOfRun), ...targetsOfCall(call)];
  return targets.map((target) => pauses.get(target)).find((pause) => pause !== undefined);
}

function targetsOfRun({ start, ref }: Run): string[] {
  const agent = isAgentRun(start.type) ? ref?.split('@')[0] : undefined;
  return [`run:${start.id}`, ...(agent === undefined ? [] : [`agent:${agent}`])];
}

function targetsOfCall(call: Call): string[] {
  if (call.kind === 'watch') return [call.through];
  return call.kind === 'model' ? [`provider:${call.provider}`] : [call.tool, namespaceOf(call.tool)];
}

function evolve(pauses: PausesInForce, { type, data }: PauseEvent): PausesInForce {
  const changed = new Map(pauses);
  if (type === 'pause.placed') changed.set(data.target, data);
  else changed.delete(data.target);
  return changed;
}
