import { serveCommand, type Queue } from '../../show/fleet.ts';
import type { Check, Finding } from '../check.ts';

/** Without these, runs stall. A pool of workers may be scaled to zero. */
const VITAL = ['reducer', 'timer', 'inbox'];

/** Looks for the vital services, and at the queues that specs and tools lead to or that hold jobs. */
export const workers: Check = async (installation) => {
  const [fleet, store] = await Promise.all([
    installation.fleet(),
    installation.nats().then((nats) => nats && installation.store()),
  ]);
  if (!fleet || !store) return [];
  const running = [...new Set(fleet.processes.flatMap(({ services }) => services))].sort();
  const providers = new Set<unknown>(
    installation
      .specsOf(store.definitions)
      .flatMap(({ spec }) => [spec, ...(spec?.fallbacks ?? [])].map((target) => target?.provider)),
  );
  const needed = fleet.queues.filter(
    ({ service, lane, waiting, inFlight }) =>
      waiting + inFlight > 0 || service === 'tool' || (service === 'model' && providers.has(lane)),
  );
  const absent = VITAL.filter((service) => !running.includes(service));
  return [
    ...(running.length > 0 ? [{ status: 'ok', message: `Running: ${running.join(', ')}.` } as const] : []),
    ...absent.map((service): Finding => ({
      status: 'fail',
      message: `No process runs the ${service} service.`,
      fix: `Start "pawl serve ${service}".`,
    })),
    ...needed.filter((queue) => queue.workers === 0 && !absent.includes(queue.service)).map(unserved),
  ];
};

function unserved(queue: Queue): Finding {
  const { name, waiting, inFlight } = queue;
  const jobs = waiting + inFlight;
  return {
    status: 'warn',
    message: `No process serves ${name}.${jobs > 0 ? ` Jobs waiting: ${jobs}.` : ''}`,
    fix: `Start "${serveCommand(queue)}", unless its pool is scaled to zero.`,
  };
}
