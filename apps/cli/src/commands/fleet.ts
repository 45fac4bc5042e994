import type { Command } from 'commander';
import { read } from '../connection/connection.ts';
import { describeFleet } from '../show/fleet.ts';
import { printAs } from '../terminal/output.ts';

export function fleet(program: Command): void {
  program
    .command('fleet')
    .description('show the live processes, and the workers and jobs of each queue')
    .option('--json', 'print { processes, queues }')
    .action(async (options: { json?: boolean }) => {
      printAs(options, await read((pawl) => pawl.fleet()), describeFleet);
    });
}
