import { setTimeout as sleep } from 'node:timers/promises';
import { PawlClient } from '@pawl/client';
import type { Host } from '@pawl/host';
import { PawlError } from '@pawl/kernel';
import { hasCode } from '../has-code.ts';
import { launch, type Launch } from '../launch.ts';
import type { Stoppable } from '../signals.ts';
import { quietLog } from '../terminal/logs.ts';
import { findOwner, type Owner } from './owner.ts';

/** What a command starts in its own process when there is no other to use. */
export type ConnectOptions = Omit<Launch, 'log' | 'port'>;

export interface Endpoint {
  readonly client: PawlClient;
  /** Set when the services are in this process. */
  readonly host?: Stoppable;
  /** Set when they are in another process on the same data folder. */
  readonly owner?: Owner;
}

/** This is longer than the process that owns the folder takes to drain. */
const FOLDER_LOCK_TIMEOUT_MS = 40_000;
const NATS_TIMEOUT_MS = 5000;
const RETRY_MS = 100;

/** Finds Pawl at `PAWL_URL`, or in the process that owns the data folder, or else starts it here. */
export async function connect(options: ConnectOptions): Promise<Endpoint> {
  const { url, token, natsUrl, dataDir } = options.config;
  if (url !== undefined) return { client: new PawlClient({ url, token }) };
  if (options.config.dbosUrl !== undefined) return startHere(options);
  if (natsUrl !== undefined) return joinMesh(options);

  // The folder can be locked by a process that is starting, stopping, or only there for a moment.
  const deadline = performance.now() + FOLDER_LOCK_TIMEOUT_MS;
  for (;;) {
    const owner = await findOwner(dataDir);
    if (owner) return connectToOwner(owner, options.config);
    try {
      return await startHere(options);
    } catch (error) {
      if (!hasCode(error, 'DATA_DIR_IN_USE') || performance.now() > deadline) throw error;
    }
    await sleep(RETRY_MS);
  }
}

/** Whatever pulls from a queue takes everyone's jobs, so a command brings nothing to the mesh but a private gateway. */
async function joinMesh(options: ConnectOptions): Promise<Endpoint> {
  const endpoint = await startHere({ ...options, services: ['gateway'], brief: true });
  try {
    if (!options.brief) await (await import('./require-reducer.ts')).requireReducer(options.config);
  } catch (error) {
    await endpoint.host.stop(0);
    throw error;
  }
  return endpoint;
}

function connectToOwner(owner: Owner, { dataDir, token }: ConnectOptions['config']): Endpoint {
  if (owner.gateway) return { owner, client: new PawlClient({ url: owner.url, token, reconnectSeconds: 0 }) };
  throw new PawlError(
    'DATA_DIR_IN_USE',
    `${dataDir} is in use by a "pawl serve" without the gateway. Stop it, or add "gateway" to its services.`,
  );
}

async function startHere(options: ConnectOptions): Promise<Endpoint & { host: Host }> {
  const config = { ...options.config, host: '127.0.0.1' };
  const host = await launch({ ...options, config, log: quietLog, port: 0, private: true });
  try {
    await (config.natsUrl === undefined ? host.ready : Promise.race([host.ready, giveUpOnNats()]));
  } catch (error) {
    await host.stop(0);
    throw error;
  }
  return { host, client: new PawlClient({ url: host.url, token: config.token }) };
}

async function giveUpOnNats(): Promise<never> {
  await sleep(NATS_TIMEOUT_MS, undefined, { ref: false });
  throw new PawlError(
    'UNAVAILABLE',
    `NATS did not answer within ${NATS_TIMEOUT_MS / 1000} s. Check PAWL_NATS_URL, and that the server runs with JetStream.`,
  );
}
