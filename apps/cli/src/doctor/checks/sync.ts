import { messageOf } from '@pawl/kernel';
import { z } from 'zod';
import type { Check, Finding } from '../check.ts';

const TIMEOUT_MS = 5000;
const RISK = 'so a power cut can lose steps that it has acknowledged';
const SETTING = '"sync_interval: always" in its jetstream block';

const varzSchema = z.object({
  server_name: z.string(),
  jetstream: z.object({
    config: z.object({ sync_always: z.boolean().optional(), sync_interval: z.number() }),
  }),
});

/** NATS shows this setting on its monitoring port, and not to a client of Pawl's account. */
export const sync: Check = async (installation) => {
  const survey = await installation.nats();
  if (!survey) return [];
  const { server, streams } = survey;
  const holders = new Set(streams.length > 0 ? streams.flatMap(({ servers }) => servers) : [server.name]);
  const seen = await Promise.all(installation.monitors.map((monitor) => ask(monitor)));
  const findings = seen.map(({ finding }) => finding);
  const unseen = [...holders].filter((name) => !seen.some((each) => each.name === name));
  if (unseen.length === 0) return findings;
  return [
    ...findings,
    {
      status: 'unknown',
      message: `A client cannot see whether every write is synced on ${unseen.join(', ')}. By default it is not.`,
      fix: `Each server needs ${SETTING}. To check it, give its monitoring port: --nats-monitor http://HOST:8222`,
    },
  ];
};

async function ask(monitor: URL): Promise<{ name?: string; finding: Finding }> {
  let answer: unknown;
  try {
    const url = new URL(`${monitor.pathname.replace(/\/(varz)?$/, '')}/varz`, monitor.origin);
    answer = await (await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) })).json();
  } catch (error) {
    return unusable(monitor, messageOf((error as Error).cause ?? error));
  }
  const { data } = varzSchema.safeParse(answer);
  if (!data) return unusable(monitor, 'its /varz shows no sync_interval');

  const { server_name: name, jetstream } = data;
  if (jetstream.config.sync_always)
    return { name, finding: { status: 'ok', message: `${name} syncs every write.` } };
  const message = `${name} syncs every ${jetstream.config.sync_interval / 1e9} s, ${RISK}.`;
  return { name, finding: { status: 'warn', message, fix: `Put ${SETTING}, and restart it.` } };
}

function unusable({ origin }: URL, reason: string): { finding: Finding } {
  const message = `${origin} did not answer as the monitoring port of a JetStream server (${reason}).`;
  return {
    finding: { status: 'fail', message, fix: 'Check --nats-monitor, and the server\'s "http_port".' },
  };
}
