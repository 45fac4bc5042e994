import { Announcer, Inbox } from '@pawl/inbox-service';
import { ModelExecutor } from '@pawl/model-worker-service';
import { retryOutages, type Job, type Log } from '@pawl/ports';
import { Intake, Reducer, Relay } from '@pawl/reducer-service';
import { Consumer, Core, Worker, type Feed, type Handler, type Settings } from '@pawl/runtime';
import { Sweeper, Timers } from '@pawl/timer-service';
import { ToolExecutor } from '@pawl/tool-worker-service';
import type { Custody } from '../audit/witness.ts';
import { INJECTED, Link } from '../engine/link.ts';
import { Process } from '../engine/process.ts';
import { connectBroker } from '../store/broker.ts';
import { connectCallers } from '../store/callers.ts';
import type { KeyedJob } from '../store/source.ts';
import type { Workload } from '../workload.ts';
import type { World } from '../world.ts';

export const SERVICES = ['reducer', 'model', 'tool', 'timer', 'inbox', 'gateway'] as const;
export type Service = (typeof SERVICES)[number];

/** One process of Pawl: the real services and their caches, wired as the Nest modules wire them. */
export class Replica {
  readonly process: Process;
  readonly core: Core;
  private readonly running = new AbortController();
  private readonly consumers: Pick<Consumer, 'stop'>[] = [];
  private stopping = false;

  constructor(
    name: string,
    readonly services: readonly Service[],
    private readonly world: World,
    private readonly workload: Workload,
    settings: Settings,
  ) {
    const { store, index, faults } = world;
    this.process = new Process(name, world.clock);
    const link = new Link(this.process, store, faults);
    const ports = {
      broker: connectBroker(store, link),
      callers: connectCallers(store, link),
      index: index.connect(new Link(this.process, index, faults)),
      clock: this.process,
      log: this.log(),
    };
    this.core = new Core(ports, settings);
  }

  start(): void {
    for (const service of this.services) void this.world.background(this.process.name, this.serve(service));
  }

  /** As on SIGTERM. */
  async stop(graceMs: number): Promise<void> {
    this.stopping = true;
    await Promise.all(this.consumers.map((consumer) => consumer.stop(graceMs)));
    this.running.abort();
    this.process.kill();
  }

  private async serve(service: Service): Promise<void> {
    const { core, process, workload } = this;
    const { signal } = this.running;
    switch (service) {
      case 'reducer': {
        const reducer = new Reducer(core);
        const relay = core.broker.relay && new Relay(core, core.broker.relay);
        if (!relay) return;
        await retryOutages(process, signal, () => relay.maintain());
        core.reducer.connect(reducer);
        this.consume(relay.feed, (job) => relay.handle(job));
        this.consume(reducer.feed, (job) => reducer.handle(job));
        const intake = core.callers && new Intake(core, core.callers, reducer);
        if (intake) this.consume(intake.feed, (job) => intake.handle(job));
        return relay.keepMaintaining(signal);
      }
      case 'model':
        return this.work(
          new Worker(core, {
            queues: ['model.openai'],
            slots: core.settings.slots.model,
            execute: (call, run, permit) =>
              new ModelExecutor(core, workload.provider(process, call)).execute(call, run, permit),
          }),
        );
      case 'tool': {
        const tools = new ToolExecutor(core, workload.toolbox(process));
        await retryOutages(process, new AbortController().signal, () => tools.announce());
        return this.work(new Worker(core, tools));
      }
      case 'timer': {
        const days = core.settings.streams?.retentionDays;
        const sweeping = days && new Sweeper(core, days).run(signal);
        await Promise.all([new Timers(core).run(signal), sweeping]);
        return;
      }
      case 'inbox': {
        const inbox = new Inbox(core);
        this.consume(inbox.feed, (job) => inbox.handle(job));
        const announcer = new Announcer(core);
        this.consume(announcer.feed, (job) => announcer.handle(job));
        return inbox.keepIndex(signal);
      }
      case 'gateway':
        return undefined;
    }
  }

  private work(worker: Worker): Promise<void> {
    const { witness } = this.world;
    this.consume(worker.feed, async (job, stopping) => {
      const custody: Custody = {
        tick: witness.tick(),
        process: this.process.name,
        key: (job as KeyedJob).key,
      };
      witness.custodies.push(custody);
      await worker.handle(job, stopping).finally(() => (custody.until = witness.tick()));
    });
    return worker.watchAborts(this.running.signal);
  }

  private consume<J extends Job>(feed: Feed<J>, handle: Handler<J>): void {
    if (!this.stopping) this.consumers.push(new Consumer(this.core, feed, handle));
  }

  private log(): Log {
    const { trace, witness } = this.world;
    const complain = (fields: { error?: unknown }, message: string): void => {
      const line = `${message} ${JSON.stringify(fields)}`;
      trace.say(this.process.name, line);
      if (fields.error !== INJECTED) witness.surprises.push(`${this.process.name} logged: ${line}`);
    };
    return { info: () => undefined, warn: complain, error: complain };
  }
}
