import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { launch } from './launch.ts';
import { startServer, type Server } from './server.ts';

/** Asks nats-server to bind a free port itself. */
const ANY_PORT = -1;
const LISTENING = /Listening for client connections on 127\.0\.0\.1:(\d+)/;

/** Starts nats-server with JetStream. `config` is the text of a configuration file. */
export function startNats(options: { port?: number; config?: string } = {}): Promise<Server> {
  return startServer('nats', options.port, async (dir, port = ANY_PORT) => {
    const args = ['--jetstream', '--store_dir', dir, '--addr', '127.0.0.1', '--port', String(port)];
    if (options.config) {
      const file = join(dir, 'nats.conf');
      await writeFile(file, options.config);
      args.push('--config', file);
    }
    const nats = await launch('nats-server', args, /Server is ready/);
    return { ...nats, port: Number(LISTENING.exec(nats.log)?.[1]) };
  });
}
