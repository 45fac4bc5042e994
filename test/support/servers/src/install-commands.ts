import type { Program } from './locate.ts';

export type Command = readonly [program: string, ...args: string[]];

export interface System {
  readonly root: boolean;
  readonly has: (command: string) => boolean;
}

interface Manager {
  readonly name: string;
  /** The packages that are not named after their program. */
  readonly packages: Partial<Record<Program, string>>;
  readonly needsRoot: boolean;
  readonly commands: (packages: string[]) => Command[];
}

// The variable goes through `env`, because sudo drops the caller's environment.
const APT = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-o', 'DPkg::Lock::Timeout=120'] as const;

export function aptCommands(packages: string[]): Command[] {
  return [
    [...APT, 'update'],
    [...APT, 'install', '-y', '--no-install-recommends', ...packages],
  ];
}

const MANAGERS: readonly Manager[] = [
  {
    name: 'apt-get',
    packages: { postgres: 'postgresql', chromium: 'chromium-headless-shell' },
    needsRoot: true,
    commands: aptCommands,
  },
  {
    name: 'dnf',
    packages: { 'redis-server': 'redis', postgres: 'postgresql-server' },
    needsRoot: true,
    commands: (packages) => [['dnf', 'install', '-y', ...packages]],
  },
  {
    name: 'apk',
    packages: { 'redis-server': 'redis', postgres: 'postgresql' },
    needsRoot: true,
    commands: (packages) => [['apk', 'add', '--no-cache', ...packages]],
  },
  {
    name: 'pacman',
    packages: { 'redis-server': 'redis', postgres: 'postgresql' },
    needsRoot: true,
    commands: (packages) => [['pacman', '-Sy', '--noconfirm', '--needed', ...packages]],
  },
  {
    name: 'brew',
    packages: { 'redis-server': 'redis', postgres: 'postgresql' },
    needsRoot: false,
    commands: (packages) => [['brew', 'install', ...packages]],
  },
];

/** Commands that install the programs and ask nothing. None if no package manager is known. */
export function installCommands(programs: readonly Program[], system: System): Command[] {
  const manager = MANAGERS.find(({ name }) => system.has(name));
  if (!manager) return [];
  const packages = programs.map((program) => manager.packages[program] ?? program);
  const sudo = manager.needsRoot && !system.root;
  return manager.commands(packages).map((command) => (sudo ? ['sudo', '-n', ...command] : command));
}
