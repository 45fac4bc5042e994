import type { Broker, Clock, Lists, Log, Store } from '@pawl/ports';
import { Values, type Callers } from '@pawl/protocol';
import { Metrics, type Tracer } from '@pawl/telemetry';
import { Admissions } from './admissions/admissions.ts';
import { CrashGuard } from './calls/crash-guard.ts';
import { ExternalDispatch } from './calls/external-dispatch.ts';
import { Transcripts } from './calls/transcripts.ts';
import { Definitions } from './definitions/definitions.ts';
import { Registry } from './definitions/registry.ts';
import { Tally } from './jobs/holdings.ts';
import { InboxClient } from './jobs/inbox-client.ts';
import { Jobs } from './jobs/jobs.ts';
import { ReducerClient } from './jobs/reducer-client.ts';
import { Observer } from './observability/observer.ts';
import { tracedLog } from './observability/traced-log.ts';
import { Pauses } from './pauses/pauses.ts';
import type { BasePorts, Settings } from './ports.ts';
import type { StartGate } from './quotas/start-gate.ts';
import { AuditedRuns } from './runs/audited-runs.ts';
import { Conversations } from './runs/conversations.ts';
import type { ListKeeper } from './runs/list-keeper.ts';
import { Outbox } from './runs/outbox.ts';
import { Runs } from './runs/runs.ts';
import { searchKeysOf } from './runs/search-keys.ts';

/**
 * What the parts of one process share on every host: the store, and the caches over it. Each part picks what it needs.
 * A part that picks from this, and not from `Core`, also works on the DBOS host, which has no broker.
 */
export class BaseCore implements BasePorts {
  readonly store: Store;
  readonly index: Lists;
  readonly callers?: Callers;
  readonly clock: Clock;
  readonly log: Log;
  readonly tracer?: Tracer;

  readonly metrics = new Metrics();
  /** How many jobs of each queue this process holds that wait for a slot. */
  readonly readAhead = new Tally<string>();
  /** The tenant's key and the configured ones. */
  readonly searchKeys: readonly string[];
  readonly observer: Observer;
  readonly values: Values;
  readonly jobs: Jobs;
  readonly outbox: Outbox;
  readonly runs: Runs;
  readonly reducer: ReducerClient;
  readonly inbox: InboxClient;
  readonly crashGuard: CrashGuard;
  readonly definitions: Definitions;
  readonly registry: Registry;
  readonly pauses: Pauses;
  readonly conversations: Conversations;
  readonly transcripts: Transcripts;
  readonly admissions: Admissions;

  /** The store again, if it is a broker. */
  readonly broker?: Broker;
  /** Each host gives the one that suits its lists. */
  readonly indexer?: ListKeeper;
  /** Absent where the store is no broker. */
  readonly startGate?: StartGate;

  constructor(
    ports: BasePorts,
    readonly settings: Settings,
  ) {
    const { store, callers, clock } = ports;
    this.store = store;
    this.index = ports.index;
    this.callers = callers;
    this.clock = clock;
    this.log = tracedLog(ports.log, (id) => this.runs.peek(id));
    this.tracer = ports.tracer;

    this.searchKeys = searchKeysOf(settings);
    this.observer = new Observer(this);
    this.values = new Values(store.blobs);
    const logs = { journal: store.journal, blobs: store.blobs, values: this.values, clock };
    this.jobs = new Jobs(this.values, settings.tenantKey);
    this.pauses = new Pauses(logs, this.jobs);
    this.registry = new Registry(logs);
    this.outbox = new Outbox(this.values, this.jobs, new ExternalDispatch(this.registry, this));
    const HostRuns = settings.hidesUnauditedTurns ? AuditedRuns : Runs;
    this.runs = new HostRuns(
      logs,
      this.outbox,
      callers,
      this.observer,
      this.searchKeys,
      settings.eventsBetweenSnapshots,
    );
    this.reducer = new ReducerClient(this, this.jobs);
    this.inbox = new InboxClient(this);
    this.crashGuard = new CrashGuard(store.blobs);
    this.definitions = new Definitions(logs);
    this.conversations = new Conversations(logs, this.jobs);
    this.transcripts = new Transcripts(this.runs, this.conversations);
    this.admissions = new Admissions(this.definitions, this.registry, this.conversations, settings);
  }

  /** Closes the ports. */
  close(): Promise<void> {
    return this.store.close();
  }
}
