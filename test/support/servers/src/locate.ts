import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

export const SERVERS = ['nats-server', 'redis-server'] as const;
export type Program = (typeof SERVERS)[number] | 'postgres' | 'chromium';

/** The variable that names the binary to test against. */
export const OVERRIDES: Record<Program, string> = {
  'nats-server': 'PAWL_TEST_NATS_SERVER',
  'redis-server': 'PAWL_TEST_REDIS_SERVER',
  postgres: 'PAWL_TEST_POSTGRES',
  chromium: 'PAWL_TEST_CHROMIUM',
};

/** In order of preference. The headless shell builds no window for a page, and is much the fastest. */
const NAMES: Partial<Record<Program, string[]>> = {
  // Debian keeps each major version in a folder of its own.
  postgres: [
    ...[19, 18, 17, 16, 15, 14].map((major) => `/usr/lib/postgresql/${major}/bin/postgres`),
    'postgres',
  ],
  chromium: [
    'chromium-headless-shell',
    'chromium',
    'chromium-browser',
    'google-chrome',
    '/Applications/Chromium.app/Contents/MacOS/Chromium',
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ],
};

/** Where packages put servers, often outside an ordinary user's PATH. */
const SYSTEM_FOLDERS = [
  '/usr/local/sbin',
  '/usr/local/bin',
  '/usr/sbin',
  '/usr/bin',
  '/sbin',
  '/opt/homebrew/bin',
  '/home/linuxbrew/.linuxbrew/bin',
];

/** The path of a command, given by name or by path. */
export function which(command: string): string | undefined {
  const folders = command.includes('/')
    ? ['.']
    : [...(process.env.PATH?.split(delimiter) ?? []), ...SYSTEM_FOLDERS];
  return folders.map((folder) => resolve(folder, command)).find(isProgram);
}

/** An override that names nothing is an error: another binary would test another version. */
export function locate(program: Program): string | undefined {
  const override = process.env[OVERRIDES[program]];
  if (!override) return (NAMES[program] ?? [program]).map(which).find(Boolean);
  const path = which(override);
  if (path) return path;
  throw new Error(`${OVERRIDES[program]} is ${override}, which is not a program. Correct or unset it.`);
}

export function installed(program: Program): string {
  const path = locate(program);
  if (!path) throw new Error(`${program} is not installed. npm test installs it.`);
  return path;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
