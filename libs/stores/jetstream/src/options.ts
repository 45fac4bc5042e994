import { readFile } from 'node:fs/promises';
import { credsAuthenticator, type ConnectionOptions } from '@nats-io/transport-node';
import { messageOf, PawlError } from '@pawl/kernel';
import type { TlsFiles } from '@pawl/ports';

/** `url` lists servers with commas. The first may carry `user:password@` or `token@`, which the client would ignore. */
export async function connectionOptions(
  url: string,
  { credsFile, tls }: { credsFile?: string; tls?: TlsFiles },
): Promise<ConnectionOptions> {
  const servers = url.split(',').map((server) => new URL(server.trim()));
  const [user, pass] = [servers[0]?.username, servers[0]?.password].map(
    (part) => part && decodeURIComponent(part),
  );
  return {
    name: 'pawl',
    servers: servers.map(({ host }) => host),
    ...(pass ? { user, pass } : user ? { token: user } : {}),
    ...(tls || servers.some(({ protocol }) => protocol === 'tls:') ? { tls: { ...tls } } : {}),
    ...(credsFile === undefined ? {} : { authenticator: credsAuthenticator(await readCreds(credsFile)) }),
    timeout: 5000,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 500,
    ignoreAuthErrorAbort: true,
    pingInterval: 5000,
    noAsyncTraces: true,
  };
}

async function readCreds(file: string): Promise<Uint8Array> {
  try {
    return await readFile(file);
  } catch (error) {
    throw new PawlError('INVALID_CONFIG', `Cannot read PAWL_NATS_CREDS: ${messageOf(error)}`);
  }
}
