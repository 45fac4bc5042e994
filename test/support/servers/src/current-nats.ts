import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '@pawl/kernel';
import { unpackFromDebian } from './debian.ts';
import { locate, OVERRIDES, which } from './locate.ts';

const CURRENT = { major: 2, minor: 15 };
/** The first Debian suite that has it. */
const SUITE = 'forky';

/** The path of a current nats-server: the installed one, or else Debian's, which is fetched once into `cache`. */
export async function currentNats(cache = resolve('node_modules/.cache/pawl')): Promise<string> {
  const cached = resolve(cache, 'nats-server');
  for (const path of [locate('nats-server'), which(cached)]) if (path && (await isCurrent(path))) return path;

  const wanted = `nats-server ${CURRENT.major}.${CURRENT.minor} or later`;
  try {
    await unpackFromDebian({ suite: SUITE, name: 'nats-server', file: 'usr/sbin/nats-server' }, cached);
    if (await isCurrent(cached)) return cached;
    throw new Error('Its version is older.');
  } catch (cause) {
    const advice = `Pawl's tests and local mesh need ${wanted}. Install it, or set ${OVERRIDES['nats-server']} to its path.`;
    throw new Error(`${advice}\nThe one in Debian ${SUITE} could not be used: ${messageOf(cause)}`, {
      cause,
    });
  }
}

async function isCurrent(path: string): Promise<boolean> {
  const { stdout } = await promisify(execFile)(path, ['--version']);
  const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(stdout)?.slice(1).map(Number) ?? [];
  return major > CURRENT.major || (major === CURRENT.major && minor >= CURRENT.minor);
}
