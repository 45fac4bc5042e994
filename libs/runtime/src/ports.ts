import type { AdmissionSettings } from '@pawl/descriptor';
import type { Confinement, ProviderName } from '@pawl/kernel';
import type { Broker, Clock, Index, Lists, Log, SharedMeters, Store } from '@pawl/ports';
import type { Callers } from '@pawl/protocol';
import type { Schedule } from '@pawl/protocol/schedule';
import type { Tracer } from '@pawl/telemetry';
import type { Quota } from './quotas/quota.ts';

/** What every host gives a process. */
export interface BasePorts {
  readonly store: Store;
  readonly index: Lists;
  readonly callers?: Callers;
  readonly clock: Clock;
  readonly log: Log;
  readonly tracer?: Tracer;
}

/** What a host with a broker gives a process. The broker is its store. */
export interface Ports extends Omit<BasePorts, 'store'> {
  readonly broker: Broker;
  readonly index: Index;
  /** Only on a mesh that has quotas. */
  readonly meters?: SharedMeters;
}

/** What a million tokens of a model cost, in whichever currency all the prices share. */
export interface Price {
  readonly provider: ProviderName;
  readonly model: string;
  readonly inputPerMillion: number;
  readonly outputPerMillion: number;
  /** Each is the input's price by default. */
  readonly cacheReadPerMillion?: number;
  readonly cacheWritePerMillion?: number;
}

export interface Settings extends AdmissionSettings {
  /** A silent worker's job is delivered again after this. */
  readonly leaseSeconds: number;
  /** A person's claim on a task lapses after this, unless they renew it. */
  readonly claimSeconds?: number;
  /** Whether turns are streamed, and their text is published as it comes. */
  readonly liveText?: boolean;
  /** Whether a run's history leaves out an agent's turns, unless its spec sets `auditTurns`. */
  readonly hidesUnauditedTurns?: boolean;
  /** Tests lower it. */
  readonly eventsBetweenSnapshots?: number;
  /** Jobs in flight in this process. */
  readonly slots: { readonly reducer: number; readonly model: number; readonly tool: number };
  /** The member of a run's context that names its tenant. */
  readonly tenantKey?: string;
  /** The members of a run's context that lists filter by, beside the tenant. */
  readonly searchKeys?: readonly string[];
  readonly quotas?: readonly Quota[];
  /** No run is started while the reducer's and the workers' queues hold this many jobs. */
  readonly maxBacklog?: number;
  /** How many runs may start below one agent, or below one child of any other root run. */
  readonly maxDescendants?: number;
  readonly prices?: readonly Price[];
  readonly schedules?: Readonly<Record<string, Schedule>>;
  /** Present if the gateway's users sign in. */
  readonly auth?: { readonly tokens?: readonly (Confinement & { readonly user: string })[] };
  /** Without it, nothing expires. Without `retentionDays`, the stored retention holds. */
  readonly streams?: { readonly retentionDays?: number };
}
