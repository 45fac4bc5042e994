import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';
const HOOKS = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'];
const TIMEOUT_MS = 5 * 60_000;

export interface PackagedFile {
  readonly suite: string;
  /** The package's name. */
  readonly name: string;
  /** The file's path inside the package. */
  readonly file: string;
}

/**
 * Puts one file of a Debian package at `target`, from the mirror that apt already uses. apt checks the
 * signatures, and keeps its sources and lists in a scratch folder, so the system stays as it is.
 */
export async function unpackFromDebian({ suite, name, file }: PackagedFile, target: string): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  const scratch = await mkdtemp(`${target}-`);
  const run = async (program: string, ...args: string[]): Promise<string> =>
    (await promisify(execFile)(program, args, { cwd: scratch, timeout: TIMEOUT_MS })).stdout;
  try {
    await mkdir(join(scratch, 'lists/partial'), { recursive: true });
    // The system's hooks would act on its own lists and caches.
    await writeFile(
      join(scratch, 'apt.conf'),
      HOOKS.map((hook) => `#clear APT::Update::${hook};\n`),
    );
    const apart = [
      '--config-file=apt.conf',
      `-oDir::State::Lists=${scratch}/lists`,
      `-oDir::Cache=${scratch}`,
    ];
    const mirror = mirrorIn(await run('apt-get', ...apart, '--print-uris', 'update'));
    console.error(`Fetching ${name} from Debian ${suite} into ${dirname(target)}`);

    const sources = join(scratch, 'sources.list');
    await writeFile(sources, `deb [signed-by=${KEYRING} target=Packages] ${mirror} ${suite} main\n`);
    const apt = [...apart, `-oDir::Etc::SourceList=${sources}`, '-oDir::Etc::SourceParts=/dev/null'];
    await run('apt-get', ...apt, '--error-on=any', 'update');
    await run('apt-get', ...apt, 'download', `${name}/${suite}`);

    const archives = (await readdir(scratch)).filter((entry) => entry.endsWith('.deb'));
    await run('dpkg-deb', '--extract', ...archives, 'unpacked');
    await rename(join(scratch, 'unpacked', file), target);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Debian's main archive, among the addresses that apt would fetch. */
export function mirrorIn(uris: string): string {
  const mirror = /^'(\S+\/debian)\/dists\/[^/]+\/main\//m.exec(uris)?.[1];
  if (mirror === undefined) throw new Error('apt has no Debian mirror among its sources.');
  return mirror;
}
