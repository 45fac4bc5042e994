import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, inject, onTestFinished } from 'vitest';

/**
 * What stands in for a container: a process, and a folder inside the image's files that is taken for `/`.
 * Its paths and addresses are rewritten, and nothing is isolated.
 */
export class Container {
  output = '';
  ended;
  private child;

  private constructor(
    readonly root,
    private readonly replacements,
  ) {}

  /** `addresses` maps text, such as a host and its port, to what takes its place. */
  static async create(mounts, addresses) {
    const root = await mkdtemp(join(inject('image'), 'root-'));
    await Promise.all(['/data', ...mounts].map((path) => mkdir(join(root, path), { recursive: true })));
    const paths = Object.fromEntries(mounts.map((path) => [path, join(root, path)]));
    return new Container(root, { ...paths, ...addresses });
  }

  local(text) {
    const pattern = new RegExp(Object.keys(this.replacements).join('|').replaceAll('.', '\\.'), 'g');
    return text.replace(pattern, (found) => this.replacements[found]);
  }

  async write(path, text) {
    await mkdir(dirname(join(this.root, path)), { recursive: true });
    await writeFile(join(this.root, path), this.local(text));
  }

  /** `pawl` is the image's entry point. The process ends with the test. */
  start([program, ...args], env) {
    const main = join(inject('image'), 'node_modules/pawl/dist/cli/main.js');
    const variables = Object.entries(env).map(([name, value]) => [name, this.local(value)]);
    this.child = spawn(
      program === 'pawl' ? main : program,
      args.map((arg) => this.local(arg)),
      { cwd: join(this.root, 'data'), env: { PATH: process.env.PATH, ...Object.fromEntries(variables) } },
    );
    for (const stream of [this.child.stdout, this.child.stderr])
      stream.on('data', (text) => (this.output += text));
    this.ended = once(this.child, 'close').then(([code]) => code);
    onTestFinished(() => this.stop('SIGKILL'));
    return this;
  }

  stop(signal = 'SIGTERM') {
    this.child.kill(signal);
    return this.ended;
  }

  /** Its root is read-only in a real container, so it must also have written nothing where it works. */
  async expectCleanEnd() {
    expect(await this.ended, this.output).toBe(0);
    expect(await readdir(join(this.root, 'data'))).toEqual([]);
  }

  /** Waits for a probe, and fails with the output if the process ends first. */
  async until(probe) {
    let over = false;
    void this.ended.then(() => (over = true));
    await expect.poll(async () => over || probe(), { interval: 200, timeout: 100_000 }).toBe(true);
    expect(over, this.output).toBe(false);
  }
}
