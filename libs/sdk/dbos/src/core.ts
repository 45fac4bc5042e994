import type { AgentSetup } from '@pawl/agent';
import { Announcer, Inbox } from '@pawl/inbox-service';
import { systemClock as clock, type Job, type QueueName } from '@pawl/ports';
import { Reducer } from '@pawl/reducer-service';
import { Core, Runs, type Ports, type Settings } from '@pawl/runtime';
import { postgresBroker, type PostgresBroker } from './store/broker.ts';
import type { Database } from './store/database.ts';
import { Listings } from './store/listings.ts';

/** What all hosts share, over PostgreSQL. It needs no running DBOS: what it records waits for one. */
export class DbosCore extends Core {
  declare readonly broker: PostgresBroker;
  override readonly runs: Runs;
  private readonly services: Readonly<Partial<Record<QueueName, { handle(job: Job): Promise<void> }>>>;

  constructor(
    readonly database: Database,
    settings: Settings,
    { log, tracer }: Pick<Ports, 'log' | 'tracer'>,
  ) {
    const broker = postgresBroker(database, log, (queue, body) =>
      this.handle(queue, { body, deliveries: 1 }),
    );
    super({ broker, index: new Listings(database), clock, log, tracer }, settings);

    const { values } = this;
    this.runs = new AuditedRuns(
      { journal: broker.journal, blobs: broker.blobs, values, clock },
      this.outbox,
      undefined,
      this.observer,
      settings.eventsBetweenSnapshots,
    );
    this.services = {
      'reducer.inputs': new Reducer(this),
      'inbox.commands': new Inbox(this),
      'inbox.events': new Announcer(this),
    };
  }

  /** Does a job that is no call. */
  async handle(queue: QueueName, job: Job): Promise<void> {
    const service = this.services[queue];
    if (!service) throw new Error(`Nothing takes the jobs of ${queue} on the DBOS host.`);
    await service.handle(job);
  }
}

/** A history has an agent's turns only if its spec sets `auditTurns`. */
class AuditedRuns extends Runs {
  override async history(...[id, from]: Parameters<Runs['history']>): ReturnType<Runs['history']> {
    const { events, next } = await super.history(id, from);
    const shown = events.filter(({ type }) => type !== 'agent.turn');
    if (shown.length === events.length) return { events, next };
    const { setup } = (await this.load(id))?.state as { setup: AgentSetup };
    return { events: setup.spec.auditTurns ? events : shown, next };
  }
}
