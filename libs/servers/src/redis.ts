import { messageOf } from '@pawl/kernel';
import { freePort } from './free-port.ts';
import { launch } from './launch.ts';
import { installed } from './locate.ts';
import { startServer, type Listening, type Server } from './server.ts';

/** Each write reaches the system before its reply, so it survives SIGKILL without a sync. */
const PERSISTENCE = ['--save', '', '--appendonly', 'yes', '--appendfsync', 'no'];

export function startRedis(options: { port?: number } = {}): Promise<Server> {
  return startServer('redis', options.port, (dir, port) => (port ? listen(dir, port) : listenAnywhere(dir)));
}

async function listen(dir: string, port: number): Promise<Listening> {
  const args = ['--bind', '127.0.0.1', '--port', String(port), '--dir', dir, ...PERSISTENCE];
  return { ...(await launch(installed('redis-server'), args, /Ready to accept connections/)), port };
}

/** Redis cannot pick its own port, and another process may take ours first. */
async function listenAnywhere(dir: string, attempts = 5): Promise<Listening> {
  try {
    return await listen(dir, await freePort());
  } catch (error) {
    if (attempts === 1 || !/Address (already )?in use/.test(messageOf(error))) throw error;
    return listenAnywhere(dir, attempts - 1);
  }
}
