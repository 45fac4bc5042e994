import { messageOf } from '@pawl/kernel';
import type { TlsFiles } from '@pawl/ports';
import { freePort } from './free-port.ts';
import { launch } from './launch.ts';
import { installed } from './locate.ts';
import { startServer, type Listening, type Server } from './server.ts';

/** Each write reaches the system before its reply, so it survives SIGKILL without a sync. */
const PERSISTENCE = ['--save', '', '--appendonly', 'yes', '--appendfsync', 'no'];

/** With `tls` it speaks nothing else, and verifies its clients. */
export function startRedis({
  port: wanted,
  tls,
}: { port?: number; tls?: Required<TlsFiles> } = {}): Promise<Server> {
  return startServer('redis', wanted, (dir, port) =>
    port ? listen(dir, port, tls) : listenAnywhere(dir, tls),
  );
}

async function listen(dir: string, port: number, tls?: Required<TlsFiles>): Promise<Listening> {
  const ports = tls ? ['--port', '0', '--tls-port', String(port), ...tlsArgs(tls)] : ['--port', String(port)];
  const args = ['--bind', '127.0.0.1', ...ports, '--dir', dir, ...PERSISTENCE];
  return { ...(await launch(installed('redis-server'), args, /Ready to accept connections/)), port };
}

/** Redis cannot pick its own port, and another process may take ours first. */
async function listenAnywhere(dir: string, tls?: Required<TlsFiles>, attempts = 5): Promise<Listening> {
  try {
    return await listen(dir, await freePort(), tls);
  } catch (error) {
    if (attempts === 1 || !/Address (already )?in use/.test(messageOf(error))) throw error;
    return listenAnywhere(dir, tls, attempts - 1);
  }
}

function tlsArgs({ caFile, certFile, keyFile }: Required<TlsFiles>): string[] {
  return ['--tls-ca-cert-file', caFile, '--tls-cert-file', certFile, '--tls-key-file', keyFile];
}
