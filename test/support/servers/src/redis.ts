import { messageOf } from '@pawl/kernel';
import type { TlsFiles } from '@pawl/ports';
import { freePort } from './free-port.ts';
import { launch } from './launch.ts';
import { installed } from './locate.ts';
import { startServer, type Listening, type Server } from './server.ts';

/** Each write reaches the system before its reply, so it survives SIGKILL without a sync. */
const PERSISTENCE = ['--save', '', '--appendonly', 'yes', '--appendfsync', 'no'];

interface Options {
  readonly port?: number;
  /** With it the server speaks nothing else, and verifies its clients. */
  readonly tls?: Required<TlsFiles>;
  /** More of the server's settings. */
  readonly args?: readonly string[];
}

export function startRedis(options: Options = {}): Promise<Server> {
  return startServer('redis', options.port, (dir, port) =>
    port ? listen(dir, port, options) : listenAnywhere(dir, options),
  );
}

export function portArgs(port: number, tls: Options['tls']): string[] {
  return tls ? ['--port', '0', '--tls-port', String(port), ...tlsArgs(tls)] : ['--port', String(port)];
}

async function listen(dir: string, port: number, { tls, args: more = [] }: Options): Promise<Listening> {
  const args = ['--bind', '127.0.0.1', ...portArgs(port, tls), '--dir', dir, ...PERSISTENCE, ...more];
  return { ...(await launch(installed('redis-server'), args, /Ready to accept connections/)), port };
}

/** Redis cannot pick its own port, and another process may take ours first. */
async function listenAnywhere(dir: string, options: Options, attempts = 5): Promise<Listening> {
  try {
    return await listen(dir, await freePort(), options);
  } catch (error) {
    if (attempts === 1 || !/Address (already )?in use/.test(messageOf(error))) throw error;
    return listenAnywhere(dir, options, attempts - 1);
  }
}

function tlsArgs({ caFile, certFile, keyFile }: Required<TlsFiles>): string[] {
  return ['--tls-ca-cert-file', caFile, '--tls-cert-file', certFile, '--tls-key-file', keyFile];
}
