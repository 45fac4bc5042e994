import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { startNats, startNatsCluster } from '@pawl/servers';
import { onTestFinished } from 'vitest';
import { openJetStream } from './open.ts';

export const KIB = 1024;
export const MIB = 1024 * KIB;

/** A server that is stopped after the test. */
export async function server(config?, options?) {
  const nats = await startNats({ config, ...options });
  onTestFinished(() => nats.stop());
  return nats;
}

export async function cluster(jetstream?) {
  const started = await startNatsCluster([], jetstream);
  onTestFinished(() => started.stop());
  return started;
}

/** The configuration of a server whose one account has these limits. */
export const account = (limits) =>
  `accounts { A { jetstream { ${limits} }, users: [{ user: a, password: a }] } }\nno_auth_user: a`;

/** Resolves with an open broker, or rejects as a process's start would. */
export async function open(url, options = {}) {
  const log = { info() {}, warn() {}, error() {} };
  const { broker } = await openJetStream({ url, leaseSeconds: 1, log, ...options });
  onTestFinished(() => broker.close());
  await broker.opened;
  return broker;
}

/** An operator's connection. */
export async function operator(url, options?) {
  const nats = await connect({ servers: url.split(',') });
  onTestFinished(() => nats.close());
  return jetstreamManager(nats, { checkAPI: false, ...options });
}
