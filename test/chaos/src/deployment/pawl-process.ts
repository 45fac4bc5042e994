import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterExit, lastingPort } from '@pawl/servers';
import { retryOutages } from '../persist.ts';
import type { Victim } from './deployment.ts';
import type { Site } from './site.ts';

const READY_SECONDS = 180;

/** `pawl serve <service>` on a port that it keeps across restarts. Its output goes to a file. */
export class PawlProcess implements Victim {
  private life = 0;
  private running?: { readonly child: ChildProcess; readonly exited: Promise<unknown> };

  private constructor(
    private readonly site: Site,
    readonly service: string,
    private readonly port: number,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  static async start(site: Site, service: string, env: NodeJS.ProcessEnv = {}): Promise<PawlProcess> {
    const started = new PawlProcess(site, service, await lastingPort(), env);
    await started.restart();
    return started;
  }

  get name(): string {
    return `${this.service}-${this.port}.${this.life}`;
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  async ready(): Promise<void> {
    const deadline = AbortSignal.timeout(READY_SECONDS * 1000);
    await retryOutages(deadline, async () => {
      const response = await fetch(`${this.url}/readyz`, { signal: deadline });
      const text = await response.text();
      if (!response.ok) throw new Error(`${this.name} is not ready: ${text}`);
    });
  }

  pause(): void {
    this.running?.child.kill('SIGSTOP');
  }

  resume(): void {
    this.running?.child.kill('SIGCONT');
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    const { running } = this;
    this.running = undefined;
    running?.child.kill(signal);
    await running?.exited;
  }

  async restart(): Promise<void> {
    await this.kill();
    this.life += 1;
    const { name, site } = this;
    const log = openSync(join(site.folder, `${this.service}-${this.port}.log`), 'a');
    const child = spawn(process.execPath, [resolve('dist/cli/main.js'), 'serve', this.service], {
      cwd: site.folder,
      stdio: ['ignore', log, log],
      env: {
        ...this.env,
        PAWL_PORT: String(this.port),
        PAWL_SECRET_MODEL: name,
        CHAOS_PROCESS: name,
        CHAOS_SHOP_URL: site.outside.shopUrl,
      },
    });
    closeSync(log);
    this.running = { child, exited: once(child, 'exit') };
    child.once('exit', afterExit('kill', '-9', String(child.pid)));
    child.once('exit', (code, signal) => {
      if (this.running?.child === child)
        site.ledger.crashes.push(`${name}: ${signal ?? `exit ${code ?? ''}`}`);
    });
  }
}
