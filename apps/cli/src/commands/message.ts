import type { JsonObject } from '@pawl/kernel';
import type { Command } from 'commander';
import { withBriefConnection } from '../connection/connection.ts';
import { jsonObject } from '../json-option.ts';
import { warnIfNoServices } from '../no-services-warning.ts';
import { print } from '../terminal/output.ts';

interface MessageOptions {
  readonly key?: string;
  readonly variables?: JsonObject;
  readonly id?: string;
  readonly run?: string;
}

export function message(program: Command): void {
  program
    .command('message <name>')
    .description('send a message to the processes that wait for it')
    .option('--key <key>', 'its correlation key')
    .option('--variables <json>', 'what it carries, as a JSON object', jsonObject('--variables'))
    .option('--id <id>', 'a run takes the messages with one id once')
    .option('--run <id>', 'only this run and its descendants')
    .action((name: string, { key: correlationKey, variables, id, run: runId }: MessageOptions) => {
      const request = { name, correlationKey, id, runId, variables };
      return withBriefConnection(['reducer'], async (connection) => {
        const takers = await connection.use((pawl) => pawl.message(request));
        print(
          takers.length > 0 ? `Taken by ${takers.join(', ')}.` : 'No run waits for it, and it is not kept.',
        );
        for (const run of takers.slice(0, 1)) await warnIfNoServices(connection, run);
      });
    });
}
