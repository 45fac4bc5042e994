import { execFile, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** How long a server gets to exit after its input has ended, and again after SIGTERM. */
export const EXIT_GRACE_MS = 2000;
const CHECK_MS = 25;

/** Whether a child is started as the leader of a process group, which all that it starts then belongs to. */
export const HAS_PROCESS_GROUPS = process.platform !== 'win32';

/** Its input ends when Pawl does, however that comes about. */
const WATCHDOG = 'read _; sleep "$2"; kill -s TERM -- "-$1" && sleep "$2" && kill -s KILL -- "-$1"';

/** A child and everything that it starts, such as the server behind `npx`. */
export class ProcessTree {
  private readonly watchdog?: ReturnType<typeof spawn>;

  constructor(private readonly pid: number) {
    if (!HAS_PROCESS_GROUPS) return;
    const args = ['-c', WATCHDOG, 'pawl-mcp-watchdog', String(pid), String(EXIT_GRACE_MS / 1000)];
    const env = { PATH: process.env.PATH };
    this.watchdog = spawn('/bin/sh', args, { detached: true, env, stdio: ['pipe', 'ignore', 'ignore'] });
    // An image without a shell has no watchdog. There the container's end takes the tree with it.
    this.watchdog.on('error', () => undefined);
  }

  async end(): Promise<void> {
    if (!HAS_PROCESS_GROUPS) {
      const args = ['/pid', String(this.pid), '/t', '/f'];
      return new Promise((resolve) => execFile('taskkill', args, { windowsHide: true }, () => resolve()));
    }
    let isAlive = this.signal('SIGTERM');
    for (let waited = 0; isAlive && waited < EXIT_GRACE_MS; waited += CHECK_MS) {
      await sleep(CHECK_MS);
      isAlive = this.signal(0);
    }
    if (isAlive) this.signal('SIGKILL');
    this.watchdog?.kill('SIGKILL');
  }

  /** Gives whether any process of the group was there to get it. */
  private signal(signal: NodeJS.Signals | 0): boolean {
    try {
      return process.kill(-this.pid, signal);
    } catch {
      return false;
    }
  }
}
