import { createHash } from 'node:crypto';
import type { Event } from '@pawl/kernel';
import type { Head } from '@pawl/ports';
import type { BaseCore } from './base-core.ts';
import { Ledger } from './journal/ledger.ts';

const NAME = 'erasures';
export const ERASURES_LOG = `store.${NAME}`;
/** The topic that tells when an erasure is accepted, and when one is finished. */
export const ERASURES_TOPIC = 'erasures';

/** What someone asked to have erased. */
export type ErasureSubject =
  | { readonly runId: string }
  | { readonly conversationId: string }
  | { readonly context: Readonly<Record<string, string>> };

/** A root run. An erased id can be used again at once, so the time tells the run from a later one. */
export interface RunToErase {
  readonly id: string;
  readonly createdAt: number;
}

/** An erasure that is accepted and not yet finished. It holds no value of a context, only the hash that is its id. */
export interface Erasure {
  readonly id: string;
  readonly by: string;
  /** For an erasure by context, the members that were given. */
  readonly contextKeys?: readonly string[];
  /** Those that were asked for, and then those that were found to hold copies. */
  readonly runs: readonly RunToErase[];
}

type ErasureEvent =
  /** Adds its runs to those of a pending erasure with the same id. */
  Event<'erasure.requested', Erasure> | Event<'erasure.finished', { id: string }>;

type Pending = ReadonlyMap<string, Erasure>;

export function runKey({ id, createdAt }: RunToErase): string {
  return `${id} ${createdAt}`;
}

export function erasureId(subject: ErasureSubject): string {
  const canonical =
    'context' in subject ? Object.entries(subject.context).sort(([a], [b]) => (a < b ? -1 : 1)) : subject;
  return createHash('sha256').update(JSON.stringify(canonical)).digest('base64url');
}

/** The erasures that have yet to finish. Gateways add to it, and the timer service works it off. */
export class ErasureLog {
  private readonly ledger: Ledger<Pending, ErasureEvent>;

  constructor({ store, values, clock }: Pick<BaseCore, 'store' | 'values' | 'clock'>) {
    this.ledger = new Ledger<Pending, ErasureEvent>(
      { journal: store.journal, values, clock },
      { kind: 'store', initial: new Map(), fold: (pending, { events }) => events.reduce(evolve, pending) },
    );
  }

  async current(): Promise<{ pending: Pending; head: Head }> {
    const { state, head } = await this.ledger.current(NAME);
    return { pending: state, head };
  }

  async get(id: string): Promise<Erasure | undefined> {
    return (await this.ledger.load(NAME)).get(id);
  }

  /** Once it resolves, the erasure is carried out whatever crashes. */
  request(erasure: Erasure): Promise<void> {
    return this.append(erasure.id, (known) => {
      const runs = without(erasure.runs, known?.runs ?? []);
      return known && runs.length === 0
        ? undefined
        : { type: 'erasure.requested', data: { ...erasure, runs } };
    });
  }

  /** Adds runs to an erasure, unless another process has finished it. */
  extend(id: string, found: readonly RunToErase[]): Promise<void> {
    return this.append(id, (known) => {
      const runs = known ? without(found, known.runs) : [];
      return known && runs.length > 0 ? { type: 'erasure.requested', data: { ...known, runs } } : undefined;
    });
  }

  /** Ends an erasure, unless it has come to have more runs than these. */
  finish({ id, runs }: Erasure): Promise<void> {
    return this.append(id, (known) =>
      known && without(known.runs, runs).length === 0
        ? { type: 'erasure.finished', data: { id } }
        : undefined,
    );
  }

  private async append(id: string, decide: (known?: Erasure) => ErasureEvent | undefined): Promise<void> {
    await this.ledger.update(NAME, (pending) => {
      const event = decide(pending.get(id));
      return {
        input: { type: 'erase' },
        events: event ? [event] : [],
        consequences: () => Promise.resolve({ dispatches: [{ kind: 'signal', topic: ERASURES_TOPIC }] }),
      };
    });
  }
}

function evolve(before: Pending, { type, data }: ErasureEvent): Pending {
  const pending = new Map(before);
  if (type === 'erasure.finished') pending.delete(data.id);
  else pending.set(data.id, { ...data, runs: [...(before.get(data.id)?.runs ?? []), ...data.runs] });
  return pending;
}

function without(runs: readonly RunToErase[], others: readonly RunToErase[]): RunToErase[] {
  const known = new Set(others.map(runKey));
  return runs.filter((run) => !known.has(runKey(run)));
}
