import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { currentNats } from './current-nats.ts';
import { launch } from './launch.ts';
import { startServer, type Server } from './server.ts';

/** Asks nats-server to bind a free port itself. */
const ANY_PORT = -1;
const LISTENING = /Listening for client connections on 127\.0\.0\.1:(\d+)/;

export interface NatsOptions {
  readonly port?: number;
  /** The text of a configuration file. */
  readonly config?: string;
  /** The path of a nats-server to run, instead of a current one. */
  readonly program?: string;
}

/** Starts nats-server with JetStream. */
export function startNats(options: NatsOptions = {}): Promise<Server> {
  return startServer('nats', options.port, async (dir, port = ANY_PORT) => {
    const args = ['--jetstream', '--store_dir', dir, '--addr', '127.0.0.1', '--port', String(port)];
    if (options.config) {
      const file = join(dir, 'nats.conf');
      await writeFile(file, options.config);
      args.push('--config', file);
    }
    const nats = await launch(options.program ?? (await currentNats()), args, /Server is ready/);
    return { ...nats, port: Number(LISTENING.exec(nats.log)?.[1]) };
  });
}
