import type { Command } from 'commander';
import { withBriefConnection } from '../connection/connection.ts';
import { parseValue } from '../json-option.ts';
import { warnIfNoServices } from '../no-services-warning.ts';
import { print } from '../terminal/output.ts';

interface SignalOptions {
  readonly value?: string;
  readonly id?: string;
  readonly run?: string;
}

export function signal(program: Command): void {
  program
    .command('signal <uri>')
    .description('wake the runs that wait on a URI')
    .option('--value <json>', 'what they receive, as any JSON')
    .option('--id <id>', 'a run hears the signals with one id once')
    .option('--run <id>', 'only this run and its descendants')
    .action((uri: string, { value = 'null', id, run: runId }: SignalOptions) => {
      const request = { uri, id, runId, value: parseValue('--value', value) };
      return withBriefConnection(['reducer'], async (connection) => {
        const heard = await connection.use((pawl) => pawl.signal(request));
        print(heard.length > 0 ? `Heard by ${heard.join(', ')}.` : `No run listens to ${uri}.`);
        for (const run of heard.slice(0, 1)) await warnIfNoServices(connection, run);
      });
    });
}
