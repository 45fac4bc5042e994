import { surveyServedQueues, type Host } from '@pawl/host';
import { exit, failWith } from '../exit.ts';
import type { Service } from '../launch.ts';
import { say } from '../terminal/output.ts';
import { HandOverModule } from './hand-over-module.ts';
import type { Needs, Route } from './reach.ts';

type Start = (needs: Needs) => Promise<Route & { host: Host }>;

/**
 * Whatever pulls from a queue takes anyone's jobs, with this process's keys, connectors and defaults.
 * So a command joins the mesh with a private gateway alone, and one that follows a run adds a stand-in.
 */
export async function joinMesh(needs: Needs, start: Start): Promise<Route> {
  const gateway: Needs = { ...needs, services: ['gateway'], brief: true };
  if (needs.brief) return start(gateway);

  const standIn = new StandIn(needs, start);
  const takeOver = (): void => void standIn.fillGaps().catch((error: unknown) => (failWith(error), exit()));
  const { client, host } = await start({ ...gateway, modules: [HandOverModule.hearing(takeOver)] });
  const stop = (graceMs: number): Promise<void> => standIn.stop(graceMs).finally(() => host.stop(graceMs));
  try {
    await standIn.fillGaps();
  } catch (error) {
    await stop(0);
    throw error;
  }
  return { client, host: { stop, hurry: () => standIn.hurry() } };
}

/** The services that a command runs itself, on a mesh that has no reducer. */
class StandIn {
  private readonly hosts: Host[] = [];
  private readonly running = new Set<Service>(['gateway']);
  private lastChange: Promise<unknown> = Promise.resolve();
  private stopping = false;

  constructor(
    private readonly needs: Needs,
    private readonly start: Start,
  ) {}

  fillGaps(): Promise<void> {
    const change = this.lastChange.then(() => this.startMissing());
    // The caller reports a failure.
    this.lastChange = change.catch(() => undefined);
    return change;
  }

  async stop(graceMs: number): Promise<void> {
    this.stopping = true;
    await this.lastChange;
    await Promise.all(this.hosts.map((host) => host.stop(graceMs)));
  }

  async hurry(): Promise<void> {
    await Promise.all(this.hosts.map((host) => host.hurry()));
  }

  private async startMissing(): Promise<void> {
    if (this.stopping) return;
    const queues = await surveyServedQueues(this.needs.config, 'reducer.inputs');
    const isElsewhere = (service: Service): boolean =>
      !this.running.has(service) && queues.some((name) => name.startsWith(`${service}.`));
    const services = this.needs.services.filter((each) => !this.running.has(each) && !isElsewhere(each));
    if (isElsewhere('reducer') || services.length === 0) return;

    say(
      `No other reducer is on the mesh, so until it ends this command serves: ${services.join(' ')}`,
      'yellow',
    );
    const { host } = await this.start({ ...this.needs, services, modules: [HandOverModule.announcing()] });
    this.hosts.push(host);
    for (const service of services) this.running.add(service);
  }
}
