import 'reflect-metadata';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { retryOutages, type Log } from '@pawl/ports';
import type { Config } from '@pawl/config';
import type { DeployedFile } from '@pawl/definitions';
import { messageOf, PawlError } from '@pawl/kernel';
import { Core, deployFile, type BaseCore } from '@pawl/runtime';
import type { Tracer } from '@pawl/telemetry';
import { Lifecycle, QueueTransport } from '@pawl/transport';
import { createApp, type ServiceModule } from './create-app.ts';
import type { Engine } from './engine.ts';
import { openPorts } from './open-ports.ts';
import { Phase } from './phase.ts';
import { FleetMember } from './presence.ts';
import type { Requests } from './requests.ts';

export interface HostOptions {
  readonly config: Config;
  readonly log: Log;
  readonly tracer?: Tracer;
  readonly port: number;
  readonly services: readonly ServiceModule[];
  /** Published before any job is taken. */
  readonly definitions: readonly DeployedFile[];
  readonly engine?: Engine;
  /** False for a command, which must not upgrade a mesh under the services of an earlier release. */
  readonly mayUpgrade?: boolean;
}

/** One process's Nest application: any set of services on one broker connection and one HTTP port. */
export class Host {
  /** Resolves once the services take work. Until the broker is there, the process answers its probes and waits. */
  readonly ready: Promise<void>;
  private readonly starting = new AbortController();
  private readonly running = new AbortController();
  private readonly transport: QueueTransport;
  private readonly member: FleetMember;
  private loops: Promise<void>[] = [];
  private hurried = false;

  private constructor(
    private readonly app: NestFastifyApplication,
    private readonly core: BaseCore,
    readonly url: string,
    private readonly engine?: Engine,
  ) {
    const lifecycle = app.get(Lifecycle);
    this.transport = new QueueTransport(core, lifecycle.feeds);
    app.connectMicroservice({ strategy: this.transport });
    lifecycle.report(() => this.transport.gauges());
    this.member = new FleetMember(core, lifecycle, app.get(Phase));
    lifecycle.keepRunning((signal) => this.member.answerRollCalls(signal));
    this.ready = this.begin(lifecycle);
  }

  /** Resolves as soon as the HTTP port is open. */
  static async start(options: HostOptions): Promise<Host> {
    const { config, log, tracer, port, services, definitions, engine, mayUpgrade } = options;
    const core =
      engine?.core ?? new Core({ ...(await openPorts(config, log, { mayUpgrade })), tracer }, config);
    const lifecycle = new Lifecycle();
    for (const definition of definitions) {
      lifecycle.prepare(() => deployFile(core, definition));
    }
    if (engine?.start) lifecycle.prepare(engine.start);
    try {
      const app = await createApp(services, core, lifecycle);
      await listen(app, config.host, port);
      return new Host(app, core, await app.getUrl(), engine);
    } catch (error) {
      await core.close();
      throw error;
    }
  }

  /** Takes no more jobs or requests. Of those that outlast the grace period, it hands back the jobs. */
  async stop(graceMs: number): Promise<void> {
    const deadline = this.core.clock.now() + graceMs;
    const { feeds, awaited } = this.app.get(Lifecycle);
    const phase = this.app.get(Phase);
    phase.serving = false;
    phase.stopping = true;
    this.starting.abort();
    // A run that a request waits for may need the very workers that are stopping here.
    const waitMs = feeds.size > 0 || this.engine?.stop ? 0 : graceMs / 2;
    await Promise.all([
      this.requests.finish(graceMs, waitMs),
      this.transport.close(graceMs, awaited),
      this.engine?.stop?.(graceMs),
    ]);
    await this.transport.close(this.hurried ? 0 : Math.max(0, deadline - this.core.clock.now()));
    this.running.abort();
    await Promise.all(this.loops);
    await this.app.close();
    await this.core.close();
  }

  /** Ends the grace period of a stop that is under way. */
  endGracePeriod(): Promise<void> {
    this.hurried = true;
    this.requests.abandon();
    return this.engine?.stop?.(0) ?? this.transport.close(0);
  }

  private get requests(): Requests {
    return this.app.getHttpAdapter().getInstance().requests;
  }

  private async begin({ preparations, loops }: Lifecycle): Promise<void> {
    const { signal } = this.starting;
    try {
      await this.core.store.opened;
      for (const step of preparations) await retryOutages(this.core.clock, signal, step);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    if (signal.aborted) return;
    this.loops = loops.map((loop) => loop(this.running.signal));
    await this.app.startAllMicroservices();
    this.app.get(Phase).serving = !this.starting.signal.aborted;
    // A process that has begun to stop leaves the roster, so no job is counted on it.
    await this.member.joinRoster(signal);
  }
}

async function listen(app: NestFastifyApplication, host: string, port: number): Promise<void> {
  await app.init();
  try {
    await app.listen(port, host);
  } catch (error) {
    const message = `Cannot listen on ${host}:${port} (${messageOf(error)}). Set PAWL_HOST or PAWL_PORT.`;
    throw new PawlError('CANNOT_LISTEN', message, { cause: error });
  }
}
