import type { Command } from 'commander';
import { read, withBriefConnection } from '../connection/connection.ts';
import { describePause, describePauses } from '../show/pause.ts';
import { printAs } from '../terminal/output.ts';

const TARGET = 'agent:NAME, provider:NAME, run:ID, a namespace, or namespace:operation';

export function pauses(program: Command): void {
  program
    .command('pause')
    .description("hold a target's calls across the fleet")
    .argument('<target>', TARGET)
    .option('--reason <text>', 'what the runs that are held will show')
    .option('--json', 'print the pause')
    .action((target: string, options: { reason?: string; json?: boolean }) =>
      withBriefConnection([], async (connection) => {
        const pause = await connection.use((pawl) => pawl.pauses.pause({ target, reason: options.reason }));
        printAs(options, pause, describePause);
      }),
    );

  program
    .command('resume')
    .description('lift a pause')
    .argument('<target>', TARGET)
    .option('--json', 'print the pause that was lifted')
    .action((target: string, options: { json?: boolean }) =>
      withBriefConnection([], async (connection) => {
        printAs(
          options,
          await connection.use((pawl) => pawl.pauses.resume(target)),
          () => `${target} is resumed.`,
        );
      }),
    );

  program
    .command('pauses')
    .description('list what is paused')
    .option('--json', 'print the pauses')
    .action(async (options: { json?: boolean }) => {
      printAs(options, await read((pawl) => pawl.pauses.list()), describePauses);
    });
}
