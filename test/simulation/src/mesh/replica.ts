import { inboxService } from '@pawl/inbox-service';
import { modelWorkerService } from '@pawl/model-worker-service';
import type { Log } from '@pawl/ports';
import { reducerService } from '@pawl/reducer-service';
import { Core, ServiceRunner, type JobHandler, type Service, type Settings } from '@pawl/runtime';
import { timerService } from '@pawl/timer-service';
import { toolWorkerService } from '@pawl/tool-worker-service';
import type { Custody } from '../audit/witness.ts';
import { INJECTED, Link } from '../engine/link.ts';
import { Process } from '../engine/process.ts';
import { connectBroker } from '../store/broker.ts';
import { connectCallers } from '../store/callers.ts';
import type { KeyedJob } from '../store/source.ts';
import type { Workload } from '../workload.ts';
import type { World } from '../world.ts';

export const SERVICES = ['reducer', 'model', 'tool', 'timer', 'inbox', 'gateway'] as const;
export type ServiceName = (typeof SERVICES)[number];

/** One process of Pawl: the real services and their caches. */
export class Replica {
  readonly process: Process;
  readonly core: Core;
  private runner?: ServiceRunner;

  constructor(
    name: string,
    readonly services: readonly ServiceName[],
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
    this.runner = new ServiceRunner(
      this.core,
      this.services.map((name) => this.describe(name)),
    );
    void this.world.background(this.process.name, this.runner.start());
  }

  /** As on SIGTERM. */
  async stop(graceMs: number): Promise<void> {
    await this.runner?.stop(graceMs);
    this.process.kill();
  }

  private describe(name: ServiceName): Service {
    const service = this.build(name);
    const { handlers = {}, loops = [] } = service;
    const isWorker = name === 'model' || name === 'tool';
    return {
      ...service,
      handlers: Object.fromEntries(
        Object.entries(handlers).map(([key, handler]) => [key, isWorker ? this.witnessed(handler) : handler]),
      ),
      loops: loops.map((loop) => async (signal) => {
        await this.world.background(this.process.name, Promise.resolve(loop(signal)));
      }),
    };
  }

  private build(name: ServiceName): Service {
    const { core, process, workload } = this;
    switch (name) {
      case 'reducer':
        return reducerService(core);
      case 'model':
        return modelWorkerService(core, (_, call) => workload.provider(process, call), {
          served: ['openai'],
        });
      case 'tool':
        return toolWorkerService(core, workload.toolbox(process));
      case 'timer':
        return timerService(core);
      case 'inbox':
        return inboxService(core);
      case 'gateway':
        return {};
    }
  }

  /** Tells the witness when a worker has a job in hand. */
  private witnessed(worker: JobHandler): JobHandler {
    const { witness } = this.world;
    return {
      feed: worker.feed,
      handle: async (job: KeyedJob, stopping) => {
        const custody: Custody = { tick: witness.tick(), process: this.process.name, key: job.key };
        witness.custodies.push(custody);
        await worker.handle(job, stopping).finally(() => (custody.until = witness.tick()));
      },
    };
  }

  private log(): Log {
    const { trace, witness, index, store } = this.world;
    const complain = (fields: { error?: unknown }, message: string): void => {
      const line = `${message} ${JSON.stringify(fields)}`;
      trace.say(this.process.name, line);
      if (index.wasEmptied && /The index (has lost|loses)/.test(line)) return;
      if (store.space.shortages.length > 0 && line.includes('The store is nearly full')) return;
      if (fields.error !== INJECTED) witness.surprises.push(`${this.process.name} logged: ${line}`);
    };
    return { info: () => undefined, warn: complain, error: complain };
  }
}
