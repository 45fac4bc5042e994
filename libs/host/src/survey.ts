import type { Config } from '@pawl/config';
import type { NatsSurvey } from '@pawl/jetstream';
import type { Capability } from '@pawl/kernel';
import type { Capacity, Log, QueueName } from '@pawl/ports';
import type { RedisSurvey } from '@pawl/redis';
import { currentVersion, Core, FleetApi, rollCall, type Fleet } from '@pawl/runtime';
import { openPorts, storeFile } from './open-ports.ts';

export type { Fleet, NatsSurvey };

export interface StoreSurvey {
  /** The current version of each. */
  readonly definitions: readonly { readonly ref: string; readonly source: string }[];
  readonly tools: readonly Capability[];
}

/** A survey throws what went wrong, so it has nothing to log. */
const SILENT: Log = { info: () => undefined, warn: () => undefined, error: () => undefined };

export async function surveyNats(url: string, config: Config): Promise<NatsSurvey> {
  const { natsCreds: credsFile, natsTls: tls, natsDomain: domain, streams } = config;
  const jetstream = await import('@pawl/jetstream');
  return jetstream.surveyNats({
    url,
    credsFile,
    tls,
    domain,
    replicas: streams.replicas,
    maxBytes: streams.maxBytes,
  });
}

export async function surveyRedis(url: string, { redisTls }: Config): Promise<RedisSurvey> {
  return (await import('@pawl/redis')).surveyRedis(url, SILENT, redisTls);
}

/** Works whether or not another process has the file. */
export async function surveyDisk(config: Config): Promise<Capacity> {
  return { limits: [(await import('@pawl/sqlite')).diskLimit(storeFile(config))], refusesWrites: false };
}

export function surveyStore(config: Config): Promise<StoreSurvey> {
  return withStore(config, async ({ definitions, registry }) => ({
    definitions: (await definitions.histories()).flatMap((history) => {
      const version = currentVersion(history) ?? 0;
      const source = history.versions[version - 1]?.source;
      return source === undefined ? [] : { ref: `${history.ref}@${version}`, source };
    }),
    tools: await registry.list(),
  }));
}

export function surveyFleet(config: Config): Promise<Fleet> {
  return withStore(config, (core) => new FleetApi(core).get());
}

/** The queues that some process takes jobs from. Once `decisive` is among them, it waits for no others. */
export async function surveyServedQueues(config: Config, decisive: QueueName): Promise<string[]> {
  const present = await withStore(config, (core) =>
    rollCall(core, { enough: (answers) => answers.some(({ queues }) => queues.includes(decisive)) }),
  );
  return present.flatMap(({ queues }) => queues);
}

/** Opens the store as a service does: it waits for NATS, and makes a store that is not there. */
async function withStore<T>(config: Config, read: (core: Core) => Promise<T>): Promise<T> {
  const core = new Core(await openPorts(config, SILENT, { mayUpgrade: false }), config);
  try {
    await core.broker.opened;
    return await read(core);
  } finally {
    await core.close();
  }
}
