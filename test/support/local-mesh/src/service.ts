import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const READY = /"url":"([^"]+)".*"msg":"ready"/;
const ROUTINE = '"level":30';

/** `pawl serve <name>` in a child process. Its warnings and errors are passed on. */
export class Service {
  /** Gives the service's URL. */
  readonly ready: Promise<string>;
  private readonly child: ChildProcess;
  private readonly closed: Promise<unknown>;

  constructor(
    readonly name: string,
    env: NodeJS.ProcessEnv,
  ) {
    const child = spawn(process.execPath, ['dist/cli/main.js', 'serve', name], {
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    this.child = child;
    this.closed = once(child, 'close');
    this.ready = new Promise((resolve, reject) => {
      createInterface(child.stdout).on('line', (line) => {
        const url = READY.exec(line)?.[1];
        if (url !== undefined) resolve(url);
        if (!line.includes(ROUTINE)) console.log(`${name}: ${line}`);
      });
      child.on('close', () => reject(new Error(`The ${name} service stopped before it was ready.`)));
    });
  }

  get pid(): number {
    return this.child.pid ?? 0;
  }

  async stop(): Promise<void> {
    this.child.kill('SIGTERM');
    await this.closed;
  }
}
