import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { read, withBriefConnection } from '../connection/connection.ts';
import { describeSchedules } from '../show/schedule.ts';
import { printAs } from '../terminal/output.ts';
import { commandFor } from '../terminal/text.ts';

interface Options {
  readonly json?: boolean;
}

export function schedules(program: Command): void {
  const group = program.command('schedules').description('list, pause, resume or trigger schedules');

  group
    .command('list')
    .description('list the schedules, each with its last run and its next time')
    .option('--json', 'print the list as JSON')
    .action(async (options: Options) => {
      printAs(options, await read((pawl) => pawl.schedules.list()), describeSchedules);
    });

  group
    .command('pause <name>')
    .description('start no runs of a schedule until it is resumed')
    .option('--json', 'print the schedule as JSON')
    .action(async (name: string, options: Options) => {
      printAs(options, await read((pawl) => pawl.schedules.pause(name)), () => `Schedule ${name} is paused.`);
    });

  group
    .command('resume <name>')
    .description('go on with a paused schedule, from its next tick')
    .option('--json', 'print the schedule as JSON')
    .action(async (name: string, options: Options) => {
      const schedule = await read((pawl) => pawl.schedules.resume(name));
      printAs(options, schedule, ({ nextAt = 'no time' }) => `Schedule ${name} runs next at ${nextAt}.`);
    });

  group
    .command('trigger <name>')
    .description('start a run of a schedule now, without waiting for it')
    .option('--id <id>', 'the id of the run; the same id again gives the same run')
    .option('--json', 'print the run as JSON')
    .action(async (name: string, { id = randomUUID(), ...options }: Options & { id?: string }) => {
      const run = await withBriefConnection(['reducer'], (connection) =>
        connection.use((pawl) => pawl.schedules.trigger(name, { id })),
      );
      printAs(options, run, () => `Run ${id} has started. To see it: ${commandFor('runs show', id)}`);
    });
}
