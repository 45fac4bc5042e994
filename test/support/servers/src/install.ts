import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf } from '@pawl/kernel';
import { currentNats } from './current-nats.ts';
import { installCommands } from './install-commands.ts';
import { locate, OVERRIDES, SERVERS, which, type Program } from './locate.ts';

const INSTALL_OPTIONS = { timeout: 10 * 60_000, maxBuffer: Infinity };

/** Where the system's own nats-server is too old, Debian's current one is fetched. */
export async function ensureServers(): Promise<void> {
  await ensureInstalled(SERVERS);
  await currentNats();
}

/** Finds the programs, or installs them with the system's package manager. */
export async function ensureInstalled(programs: readonly Program[]): Promise<void> {
  const missing = (): Program[] => programs.filter((program) => locate(program) === undefined);
  const wanted = missing();
  if (wanted.length === 0) return;

  const commands = installCommands(wanted, {
    root: process.getuid?.() === 0,
    has: (command) => which(command) !== undefined,
  });
  const problems = commands.length === 0 ? ['No supported package manager was found.'] : [];
  // A failure does not end the attempt: one dead source fails `apt-get update`, yet installing works.
  for (const [program, ...args] of commands) {
    console.error(`Installing ${wanted.join(' and ')}: ${[program, ...args].join(' ')}`);
    await promisify(execFile)(which(program) ?? program, args, INSTALL_OPTIONS).catch((error: unknown) =>
      problems.push(messageOf(error).trim()),
    );
  }

  const advice = missing().map(
    (program) => `Could not install ${program}. Install it, or set ${OVERRIDES[program]} to its path.`,
  );
  if (advice.length > 0) throw new Error([...advice, ...problems].join('\n'));
}
