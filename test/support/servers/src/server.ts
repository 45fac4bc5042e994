import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterExit } from './after-exit.ts';

/** A real server on 127.0.0.1, with a data folder of its own. */
export interface Server {
  readonly url: string;
  readonly port: number;
  readonly dir: string;
  /** Sends SIGSTOP: its connections stay open, and nothing answers on them. */
  pause(): void;
  resume(): void;
  /** Sends SIGKILL, and keeps the data. */
  kill(): Promise<void>;
  /** Starts it again on the same port and data, killing it first if it still runs. */
  restart(): Promise<void>;
  /** Ends it and removes the data. */
  stop(): Promise<void>;
}

export interface Listening {
  readonly port: number;
  signal(signal: NodeJS.Signals): void;
  kill(): Promise<void>;
}

/** `listen` picks a free port when it is given none. */
export async function startServer(
  scheme: string,
  port: number | undefined,
  listen: (dir: string, port: number | undefined) => Promise<Listening>,
): Promise<Server> {
  const dir = await mkdtemp(join(tmpdir(), `pawl-${scheme}-`));
  const cancelCleanUp = afterExit('rm', '-rf', dir);
  const removeData = async (): Promise<void> => {
    await rm(dir, { recursive: true, force: true });
    cancelCleanUp();
  };

  let current = await listen(dir, port).catch(async (error: unknown) => {
    await removeData();
    throw error;
  });
  return {
    url: `${scheme}://127.0.0.1:${current.port}`,
    port: current.port,
    dir,
    pause: () => current.signal('SIGSTOP'),
    resume: () => current.signal('SIGCONT'),
    kill: () => current.kill(),
    async restart() {
      await current.kill();
      current = await listen(dir, current.port);
    },
    async stop() {
      await current.kill();
      await removeData();
    },
  };
}
