import { PawlError } from '@pawl/kernel';
import {
  CasesApi,
  DefinitionsApi,
  ErasureLog,
  ErasuresApi,
  PausesApi,
  RunsApi,
  SchedulesApi,
  SignalsApi,
  TasksApi,
  type Core,
  type Settings,
} from '@pawl/runtime';
import type { Knock } from '../audit/witness.ts';
import { delay } from '../engine/scheduler.ts';
import type { Workload } from '../workload.ts';
import type { World } from '../world.ts';
import { Replica, SERVICES, type ServiceName } from './replica.ts';

/** Changes a process's parts before it starts. Tests plant bugs with it. */
export type Tamper = (core: Core) => void;

export interface Gateway {
  readonly runs: RunsApi;
  readonly tasks: TasksApi;
  readonly signals: SignalsApi;
  readonly pauses: PausesApi;
  readonly cases: CasesApi;
  readonly schedules: SchedulesApi;
  readonly definitions: DefinitionsApi;
  readonly erasures: ErasuresApi;
  readonly erasureLog: ErasureLog;
}

/** What a client gets: a value, or the code of an error. */
export type Response<T> = { value: T; code?: undefined } | { value?: undefined; code: string };

const UNAVAILABLE = { code: 'UNAVAILABLE' };
const STORE_FULL = 'STORE_FULL';

const LAYOUTS: readonly (readonly (readonly ServiceName[])[])[] = [
  [SERVICES],
  [SERVICES, SERVICES],
  [SERVICES, ['reducer', 'tool'], ['model', 'tool', 'gateway']],
  [['reducer'], ['reducer'], ['model'], ['tool'], ['tool'], ['timer'], ['inbox'], ['gateway']],
  [
    ['reducer', 'inbox'],
    ['reducer', 'inbox'],
    ['model', 'tool'],
    ['model', 'tool'],
    ['timer', 'gateway'],
    ['timer'],
  ],
];

/** The processes of one deployment. Each that dies is replaced a little later, by one with empty caches. */
export class Mesh {
  readonly replicas: Replica[] = [];
  private settings: Settings;
  private launches = 0;

  constructor(
    private readonly world: World,
    private readonly workload: Workload,
    private readonly tamper?: Tamper,
  ) {
    const { random, faults } = world;
    const slots = random.pick([1, 4, 16]);
    this.settings = {
      defaults: { provider: 'openai', model: 'scripted', maxIterations: 10 },
      workflows: { inlineTools: ['shop', 'post', 'agent'] },
      eventsBetweenSnapshots: random.pick([10, 40, 2000]),
      leaseSeconds: faults.climate.leaseMs / 1000,
      slots: { reducer: slots, model: slots, tool: slots },
    };
    random.pick(LAYOUTS).forEach((services, place) => this.launch(place, services));
  }

  /** Restarts every process with other settings. */
  redeploy(changes: Partial<Settings>): void {
    this.settings = { ...this.settings, ...changes };
    for (const { process } of this.replicas) process.kill();
  }

  /** One request to any gateway. If that dies meanwhile, its client sees an outage. */
  request<T>(work: (gateway: Gateway) => Promise<T>): Promise<Response<T>> {
    const gateways = this.replicas.filter(({ services }) => services.includes('gateway'));
    const { process, core } = this.world.random.pick(gateways);
    if (!process.alive) return Promise.resolve(UNAVAILABLE);

    const gateway = {
      runs: new RunsApi(core),
      tasks: new TasksApi(core),
      signals: new SignalsApi(core),
      pauses: new PausesApi(core),
      cases: new CasesApi(core),
      schedules: new SchedulesApi(core),
      definitions: new DefinitionsApi(core),
      erasures: new ErasuresApi(core),
      erasureLog: new ErasureLog(core),
    };
    return new Promise((resolve, reject) => {
      const forget = process.onExit(() => resolve(UNAVAILABLE));
      delay(process, 1)
        .then(() => work(gateway))
        .finally(forget)
        .then(
          (value) => resolve({ value }),
          (error: unknown) => {
            if (!(error instanceof PawlError)) throw error;
            resolve({ code: error.code });
          },
        )
        .catch(reject);
    });
  }

  /** Sends the request again until it gets an answer. */
  insist<T>(work: (gateway: Gateway) => Promise<T>, passing: readonly string[] = []): Promise<Response<T>> {
    return this.repeat(() => this.request(work), passing);
  }

  /** One request for a new run with this id. */
  async knock<T>(id: string, work: (gateway: Gateway) => Promise<T>): Promise<Response<T>> {
    const { witness, clock, trace } = this.world;
    const knock: Knock = { tick: witness.tick(), at: clock.now(), id };
    witness.knocks.push(knock);
    const response = await this.request(work);
    knock.refused = response.code === STORE_FULL;
    if (knock.refused) trace.count('request that a full store refused');
    return response;
  }

  /** Asks for a new run until there is an answer, and room. */
  keepKnocking<T>(id: string, work: (gateway: Gateway) => Promise<T>): Promise<Response<T>> {
    return this.repeat(() => this.knock(id, work), [STORE_FULL]);
  }

  private async repeat<T>(
    send: () => Promise<Response<T>>,
    passing: readonly string[],
  ): Promise<Response<T>> {
    for (;;) {
      const response = await send();
      if (response.code === undefined || ![UNAVAILABLE.code, ...passing].includes(response.code))
        return response;
      await delay(this.world.clock, this.world.random.between(100, 1500));
    }
  }

  private launch(place: number, services: readonly ServiceName[]): void {
    const { world } = this;
    const name = `${services === SERVICES ? 'all' : services.map((each) => each.slice(0, 3)).join('+')}#${++this.launches}`;
    const replica = new Replica(name, services, world, this.workload, this.settings);
    this.replicas[place] = replica;
    this.tamper?.(replica.core);
    replica.process.onExit(() => {
      world.trace.say(name, 'is gone');
      const downtime = world.faults.spell(world.random.between(10, world.random.pick([500, 6000])));
      world.clock.after(downtime, () => this.launch(place, services));
    });
    replica.start();
  }
}
