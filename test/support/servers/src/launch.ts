import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { afterExit } from './after-exit.ts';

const START_SECONDS = 60;

export interface Launched {
  /** What the program wrote until it was ready. */
  readonly log: string;
  signal(signal: NodeJS.Signals): void;
  kill(): Promise<void>;
}

/** Starts a program that dies with this process, and waits until its log matches `ready`. */
export async function launch(
  path: string,
  args: string[],
  ready: RegExp,
  options: Pick<SpawnOptions, 'uid' | 'gid' | 'cwd'> = {},
): Promise<Launched> {
  const child = spawn(path, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  await once(child, 'spawn');
  child.once('exit', afterExit('kill', '-9', String(child.pid)));
  const closed = once(child, 'close');
  const kill = async (): Promise<void> => {
    child.kill('SIGKILL');
    await closed;
  };

  let log = '';
  const outputs = [child.stdout, child.stderr];
  const started = new Promise<true>((resolve) => {
    for (const output of outputs) {
      output.setEncoding('utf8').on('data', (text: string) => {
        log += text;
        if (ready.test(log)) resolve(true);
      });
    }
  });
  const deadline = setTimeout(() => void kill(), START_SECONDS * 1000);
  const isReady = await Promise.race([started, closed.then(() => false)]);
  clearTimeout(deadline);
  // The pipes keep flowing without a listener, so the server never blocks on its log.
  for (const output of outputs) output.removeAllListeners('data');

  if (isReady) return { log, kill, signal: (signal) => child.kill(signal) };
  const what = child.killed ? `was not ready after ${START_SECONDS} s` : 'ended before it was ready';
  throw new Error(`${path} ${what}:\n${log}`);
}
