import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { currentNats } from './current-nats.ts';
import { launch } from './launch.ts';
import { startServer, type Server } from './server.ts';

/** Asks nats-server to bind a free port itself. */
const ANY_PORT = -1;
const LISTENING = /Listening for client connections on [\d.]+:(\d+)/;

/** A network namespace, or any other place that a command can run a program in. */
export interface Host {
  /** The words that come before the program's own. */
  readonly launcher: readonly string[];
  /** Where clients reach it. */
  readonly address: string;
}

const LOOPBACK: Host = { launcher: [], address: '127.0.0.1' };

export interface NatsOptions {
  readonly port?: number;
  /** The text of a configuration file. */
  readonly config?: string;
  /** The path of a nats-server to run, instead of a current one. */
  readonly program?: string;
  /** Where to run it, if not on this machine's loopback. */
  readonly host?: Host;
  /** Where it stores its streams, if not in its data folder. */
  readonly storeDir?: string;
  /** False for a server without JetStream, such as a leaf node. */
  readonly hasJetStream?: boolean;
}

/** Starts nats-server with JetStream unless told otherwise. */
export async function startNats(options: NatsOptions = {}): Promise<Server> {
  const { launcher, address } = options.host ?? LOOPBACK;
  const server = await startServer('nats', options.port, async (dir, port = ANY_PORT) => {
    const args = ['--addr', address, '--port', String(port)];
    if (options.hasJetStream ?? true) args.push('--jetstream', '--store_dir', options.storeDir ?? dir);
    if (options.config) {
      const file = join(dir, 'nats.conf');
      await writeFile(file, options.config);
      args.push('--config', file);
    }
    const [program = '', ...words] = [...launcher, options.program ?? (await currentNats()), ...args];
    const nats = await launch(program, words, /Server is ready/);
    return { ...nats, port: Number(LISTENING.exec(nats.log)?.[1]) };
  });
  return { ...server, url: `nats://${address}:${server.port}` };
}
