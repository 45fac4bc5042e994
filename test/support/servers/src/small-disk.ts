import { spawnSync } from 'node:child_process';
import { appendFile, mkdtemp, rm, statfs } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launch } from './launch.ts';

const NAMESPACES = ['--user', '--map-root-user', '--mount'];

/** A file system in memory, which only the programs that `launcher` starts can see. */
export interface SmallDisk {
  readonly dir: string;
  /** The words that come before a program's own. It runs in the folder that the launcher is started in. */
  readonly launcher: readonly string[];
  /** Takes all but this many of its free bytes. */
  fill(leaveBytes?: number): Promise<void>;
  /** Gives back what `fill` took. */
  free(): Promise<void>;
  remove(): Promise<void>;
}

/** It takes Linux, with user namespaces allowed. */
export function canMountSmallDisk(): boolean {
  return spawnSync('unshare', [...NAMESPACES, 'true']).status === 0;
}

export async function mountSmallDisk(bytes: number): Promise<SmallDisk> {
  const dir = await mkdtemp(join(tmpdir(), 'pawl-disk-'));
  const script = 'mount -t tmpfs -o size="$1" tmpfs "$2" && echo "mounted by $$" && exec sleep infinity';
  const holder = await launch(
    'unshare',
    [...NAMESPACES, 'sh', '-c', script, 'sh', String(bytes), dir],
    /by \d+\n/,
  );
  const [pid = ''] = /\d+/.exec(holder.log) ?? [];
  const inside = join('/proc', pid, 'root', dir);
  const filler = join(inside, 'filler');
  return {
    dir,
    launcher: ['nsenter', '--user', '--mount', '--preserve-credentials', '--wd=.', '--target', pid],
    async fill(leaveBytes = 0) {
      const { bavail, blocks, bsize } = await statfs(inside);
      if (blocks * bsize !== bytes) throw new Error(`${inside} is not the small disk.`);
      await appendFile(filler, Buffer.alloc(Math.max(bavail * bsize - leaveBytes, 0))).catch(
        (error: unknown) => {
          if ((error as { code?: string }).code !== 'ENOSPC') throw error;
        },
      );
    },
    free: () => rm(filler),
    async remove() {
      await holder.kill();
      await rm(dir, { recursive: true });
    },
  };
}
