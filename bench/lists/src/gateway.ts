import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterExit, lastingPort } from '@pawl/servers';

const READY_MS = 120_000;

export interface Gateway {
  readonly url: string;
  stop(): Promise<void>;
}

/** `pawl serve gateway`, from the built package. */
export async function startGateway(cwd: string, env: NodeJS.ProcessEnv): Promise<Gateway> {
  const port = await lastingPort();
  const url = `http://127.0.0.1:${port}`;
  const child = spawn(process.execPath, [resolve('dist/cli/main.js'), 'serve', 'gateway'], {
    cwd,
    env: { ...env, PAWL_PORT: String(port) },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  child.once('exit', afterExit('kill', '-9', String(child.pid)));
  const exited = once(child, 'exit');

  const deadline = Date.now() + READY_MS;
  while (!(await fetch(`${url}/readyz`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || Date.now() > deadline)
      throw new Error('The gateway did not start. Has `npm run build` run?');
    await sleep(100);
  }
  return {
    url,
    async stop() {
      child.kill();
      await exited;
    },
  };
}
