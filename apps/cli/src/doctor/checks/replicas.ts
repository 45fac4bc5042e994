import type { Check, Finding } from '../check.ts';

/** The fewest replicas that keep a majority when one server is lost. */
const SAFE = 3;

export const replicas: Check = async (installation) => {
  const survey = await installation.nats();
  if (!survey) return [];
  const { streams, server } = survey;
  const configured = installation.config.streams.replicas ?? (server.isInCluster ? SAFE : 1);
  if (streams.length === 0) {
    const message = `There are no streams yet. The first service makes them with streams.replicas: ${configured}.`;
    const fix = `Use a cluster of ${SAFE} servers, with no lower setting, so that runs outlive a server.`;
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
