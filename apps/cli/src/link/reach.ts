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
export type Needs = Omit<Launch, 'log' | 'port'>;

export interface Route {
  readonly client: PawlClient;
  /** Set when the services are in this process. */
  readonly host?: Stoppable;
  /** Set when they are in another process on the same data folder. */
  readonly owner?: Owner;
}

/** Longer than an owner takes to drain. */
const FOLDER_PATIENCE_MS = 40_000;
const NATS_PATIENCE_MS = 5000;
const RETRY_MS = 100;

/** Finds Pawl at `PAWL_URL`, or in the process that owns the data folder, or else starts it here. */
export async function reach(needs: Needs): Promise<Route> {
  const { url, token, natsUrl, dataDir } = needs.config;
  if (url !== undefined) return { client: new PawlClient({ url, token }) };
  if (needs.config.dbosUrl !== undefined) return startHere(needs);
  if (natsUrl !== undefined) return joinMesh(needs);

  // The folder can be locked by a process that is starting, stopping, or only there for a moment.
  const deadline = performance.now() + FOLDER_PATIENCE_MS;
  for (;;) {
    const owner = await findOwner(dataDir);
    if (owner) return visit(owner, needs.config);
    try {
      return await startHere(needs);
    } catch (error) {
      if (!hasCode(error, 'DATA_DIR_IN_USE') || performance.now() > deadline) throw error;
    }
    await sleep(RETRY_MS);
  }
}

/** Whatever pulls from a queue takes everyone's jobs, so a command brings nothing to the mesh but a private gateway. */
async function joinMesh(needs: Needs): Promise<Route> {
  const route = await startHere({ ...needs, services: ['gateway'], brief: true });
  try {
    if (!needs.brief) await (await import('./require-reducer.ts')).requireReducer(needs.config);
  } catch (error) {
    await route.host.stop(0);
    throw error;
  }
  return route;
}

function visit(owner: Owner, { dataDir, token }: Needs['config']): Route {
  if (owner.gateway) return { owner, client: new PawlClient({ url: owner.url, token, reconnectSeconds: 0 }) };
  throw new PawlError(
    'DATA_DIR_IN_USE',
    `${dataDir} is in use by a "pawl serve" without the gateway. Stop it, or add "gateway" to its services.`,
  );
}

async function startHere(needs: Needs): Promise<Route & { host: Host }> {
  const config = { ...needs.config, host: '127.0.0.1' };
  const host = await launch({ ...needs, config, log: quietLog, port: 0, private: true });
  try {
    await (config.natsUrl === undefined ? host.ready : Promise.race([host.ready, giveUpOnNats()]));
  } catch (error) {
    await host.stop(0);
    throw error;
  }
  return { host, client: new PawlClient({ url: host.url, token: config.token }) };
}

async function giveUpOnNats(): Promise<never> {
  await sleep(NATS_PATIENCE_MS, undefined, { ref: false });
  throw new PawlError(
    'UNAVAILABLE',
    `NATS did not answer within ${NATS_PATIENCE_MS / 1000} s. Check PAWL_NATS_URL, and that the server runs with JetStream.`,
  );
}
