import type { Log } from '@pawl/broker';
import type { Config } from '@pawl/config';
import type { NatsSurvey } from '@pawl/jetstream';
import type { Capability } from '@pawl/kernel';
import type { RedisSurvey } from '@pawl/redis';
import { Core } from '@pawl/runtime';
import { closePorts, openPorts } from './open-ports.ts';

export type { NatsSurvey };

export interface StoreSurvey {
  /** The current version of each. */
  readonly definitions: readonly { readonly ref: string; readonly source: string }[];
  readonly tools: readonly Capability[];
}

/** A survey throws what went wrong, so it has nothing to log. */
const SILENT: Log = { info: () => undefined, warn: () => undefined, error: () => undefined };

export async function surveyNats(url: string, { natsCreds, streams }: Config): Promise<NatsSurvey> {
  const jetstream = await import('@pawl/jetstream');
  return jetstream.surveyNats({ url, credsFile: natsCreds, replicas: streams.replicas });
}

export async function surveyRedis(url: string): Promise<RedisSurvey> {
  return (await import('@pawl/redis')).surveyRedis(url, SILENT);
}

/** Opens the store as a service does: it waits for NATS, and makes a store that is not there. */
export async function surveyStore(config: Config): Promise<StoreSurvey> {
  const core = new Core(await openPorts(config, SILENT), config);
  try {
    await core.broker.opened;
    return { definitions: await core.definitions.current(), tools: await core.registry.list() };
  } finally {
    await closePorts(core);
  }
}
