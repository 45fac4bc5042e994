import type { Broker, Clock, Index, Log, SharedMeters } from '@pawl/ports';
import { Values, type Callers } from '@pawl/protocol';
import { Metrics, type Tracer } from '@pawl/telemetry';
import { Admissions } from './admissions/admissions.ts';
import { CrashGuard } from './calls/crash-guard.ts';
import { ExternalDispatch } from './calls/external-dispatch.ts';
import { Transcripts } from './calls/transcripts.ts';
import { Definitions } from './definitions/definitions.ts';
import { Registry } from './definitions/registry.ts';
import { Jobs } from './jobs/jobs.ts';
import { ReducerClient } from './jobs/reducer-client.ts';
import { Observer } from './observability/observer.ts';
import { tracedLog } from './observability/traced-log.ts';
import type { Ports, Settings } from './ports.ts';
import { BacklogBound } from './quotas/backlog-bound.ts';
import { Conversations } from './runs/conversations.ts';
import { Indexer } from './runs/indexer.ts';
import { Outbox } from './runs/outbox.ts';
import { Runs } from './runs/runs.ts';

/** The stores that the services of one process share, with their caches. Each service picks what it needs. */
export class Core implements Ports {
  readonly broker: Broker;
  readonly index: Index;
  readonly callers?: Callers;
  readonly meters?: SharedMeters;
  readonly clock: Clock;
  readonly log: Log;
  readonly tracer?: Tracer;

  readonly metrics = new Metrics();
  readonly observer: Observer;
  readonly values: Values;
  readonly jobs: Jobs;
  readonly outbox: Outbox;
  readonly runs: Runs;
  readonly reducer: ReducerClient;
  readonly crashGuard: CrashGuard;
  readonly definitions: Definitions;
  readonly registry: Registry;
  readonly conversations: Conversations;
  readonly transcripts: Transcripts;
  readonly admissions: Admissions;
  readonly indexer: Indexer;
  /** Only where one is configured. */
  readonly backlogBound?: BacklogBound;

  constructor(
    ports: Ports,
    readonly settings: Settings,
  ) {
    const { broker, index, callers, clock } = ports;
    this.broker = broker;
    this.index = index;
    this.callers = callers;
    this.meters = ports.meters;
    this.clock = clock;
    this.log = tracedLog(ports.log, (id) => this.runs.peek(id));
    this.tracer = ports.tracer;

    this.observer = new Observer(this);
    this.values = new Values(broker.blobs);
    const store = { journal: broker.journal, blobs: broker.blobs, values: this.values, clock };
    this.jobs = new Jobs(this.values);
    this.registry = new Registry(store);
    this.outbox = new Outbox(this.values, this.jobs, new ExternalDispatch(this.registry, broker));
    this.runs = new Runs(store, this.outbox, callers, this.observer, settings.eventsBetweenSnapshots);
    this.reducer = new ReducerClient(this, this.jobs);
    this.crashGuard = new CrashGuard(broker.blobs);
    this.definitions = new Definitions(store);
    this.conversations = new Conversations(store, this.jobs);
    this.transcripts = new Transcripts(this.runs, this.conversations);
    this.admissions = new Admissions(this.definitions, this.registry, this.conversations, settings);
    this.indexer = new Indexer(broker.journal, index);
    if (settings.maxBacklog) this.backlogBound = new BacklogBound(this, settings.maxBacklog);
  }
}
