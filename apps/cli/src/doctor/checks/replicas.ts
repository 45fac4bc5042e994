import type { Check, Finding } from '../check.ts';

/** The fewest replicas that keep a majority when one server is lost. */
const SAFE = 3;

export const replicas: Check = async (installation) => {
  const streams = (await installation.nats())?.streams;
  if (!streams) return [];
  const configured = installation.config.streams.replicas;
  if (streams.length === 0) {
    const message = `There are no streams yet. The first service makes them with streams.replicas: ${configured}.`;
    const fix = `Set it to ${SAFE} first, on a cluster, so that runs outlive a server.`;
    return [configured < SAFE ? { status: 'warn', message, fix } : { status: 'ok', message }];
  }

  const findings: Finding[] = [];
  const wanted = Math.max(SAFE, configured);
  const thin = streams.filter((stream) => stream.replicas < wanted);
  if (thin.length > 0) {
    const which = thin.length === streams.length ? 'Every stream' : thin.map(({ name }) => name).join(', ');
    const fewest = Math.min(...thin.map((stream) => stream.replicas));
    findings.push({
      status: 'warn',
      message: `${which} has fewer than ${wanted} replicas.${fewest < SAFE ? ' Losing one server can stop or lose runs.' : ''}`,
      fix: `On a cluster, run "nats stream edit NAME --replicas ${wanted}" for each. streams.replicas counts only for new streams.`,
    });
  }
  const offline = new Set(streams.flatMap((stream) => stream.offline));
  if (offline.size > 0) {
    const message = `The replicas on ${[...offline].join(', ')} are offline.`;
    findings.push({ status: 'warn', message, fix: 'Bring them back before another server is lost.' });
  }
  return findings.length > 0
    ? findings
    : [{ status: 'ok', message: `Every stream has at least ${wanted} replicas.` }];
};
