import { execFile } from 'node:child_process';
import { chown, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { lastingPort } from './free-port.ts';
import { launch } from './launch.ts';
import { installed } from './locate.ts';
import { startServer, type Server } from './server.ts';

const NOBODY = 65_534;

/** Writes reach the system before their reply, so they survive SIGKILL without a sync. */
const SETTINGS = [
  'listen_addresses=127.0.0.1',
  'unix_socket_directories=',
  'fsync=off',
  'autovacuum=off',
  'jit=off',
  // Any other kind would outlive a server that is killed.
  'dynamic_shared_memory_type=mmap',
];

export interface Postgres extends Server {
  /** Makes an empty database, and gives its URL. */
  createDatabase(): Promise<string>;
}

export async function startPostgres(): Promise<Postgres> {
  const programs = dirname(await realpath(installed('postgres')));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const run = (program: string, ...args: string[]): Promise<unknown> =>
    promisify(execFile)(join(programs, program), args, { ...user, cwd: '/' });

  const server = await startServer('postgresql', undefined, async (dir, known) => {
    if (known === undefined) {
      if (user) await chown(dir, user.uid, user.gid);
      await run('initdb', '-D', dir, '-U', 'pawl', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync');
    }
    const port = known ?? (await lastingPort());
    const args = ['-D', dir, '-p', String(port), ...SETTINGS.flatMap((setting) => ['-c', setting])];
    const ready = /ready to accept connections/;
    return { ...(await launch(join(programs, 'postgres'), args, ready, { ...user, cwd: '/' })), port };
  });

  let databases = 0;
  return {
    ...server,
    async createDatabase() {
      const name = `test${++databases}`;
      await run('createdb', '-h', '127.0.0.1', '-p', String(server.port), '-U', 'pawl', name);
      return `postgresql://pawl@127.0.0.1:${server.port}/${name}?sslmode=disable`;
    },
  };
}
