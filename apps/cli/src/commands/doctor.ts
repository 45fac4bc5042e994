import { PawlError } from '@pawl/kernel';
import type { Command } from 'commander';
import { loadConfig } from '../config.ts';
import type { Report } from '../doctor/checks.ts';
import { FAILED } from '../exit.ts';
import { printAs } from '../terminal/output.ts';
import { indent } from '../terminal/text.ts';

const STATUS_COLUMNS = 9;
const CHECK_COLUMNS = 13;

export function doctor(program: Command): void {
  program
    .command('doctor')
    .description('check the servers, their durability settings, the workers and the secrets')
    .option('--nats-monitor <url...>', "each NATS server's monitoring port, which shows its sync_interval")
    .option('--json', 'print { ok, findings }')
    .action(async ({ natsMonitor = [], json }: { natsMonitor?: string[]; json?: boolean }) => {
      const config = await loadConfig();
      const [{ runChecks }, { Installation }] = await Promise.all([
        import('../doctor/checks.ts'),
        import('../doctor/installation.ts'),
      ]);
      const findings = await runChecks(new Installation(config, natsMonitor.map(monitorUrl)));
      const ok = findings.every(({ status }) => status !== 'fail');
      if (!ok) process.exitCode = FAILED;
      printAs({ json }, { ok, findings }, () => findings.map(describe).join('\n'));
    });
}

function monitorUrl(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new PawlError(
    'INVALID_INPUT',
    '--nats-monitor must be a URL such as http://127.0.0.1:8222, without a user or a password.',
  );
}

function describe({ status, check, message, fix }: Report[number]): string {
  const label = status.padEnd(STATUS_COLUMNS) + check.padEnd(CHECK_COLUMNS);
  return label + indent(fix === undefined ? message : `${message}\n${fix}`, label.length).trimStart();
}
