import type { PawlClient } from '@pawl/client';
import { PawlError } from '@pawl/kernel';
import { Option, type Command } from 'commander';
import { withBriefConnection, read } from '../connection/connection.ts';
import { failWith } from '../exit.ts';
import { hasCode } from '../has-code.ts';
import { describeDeadLetter, describeDeadLetters } from '../show/dead-letter.ts';
import { printPage, withPaging, type ListOptions } from '../show/paging.ts';
import { print, printAs } from '../terminal/output.ts';

export function deadLetters(program: Command): void {
  const group = program
    .command('dead-letters')
    .description('list, show, replay or drop messages that could not be used');

  withPaging(group.command('list'))
    .description('list dead letters, oldest first')
    .action(async ({ json, ...query }: ListOptions) => {
      printPage({ json }, await read((pawl) => pawl.deadLetters.list(query)), describeDeadLetters);
    });

  group
    .command('show <id>')
    .description('show a dead letter, with the start of its body as text')
    .option('--json', 'print the letter, with its whole body in base64')
    .addOption(new Option('--raw', 'write only the body, byte for byte').conflicts('json'))
    .action(async (id: string, options: { json?: boolean; raw?: boolean }) => {
      if (options.raw && process.stdout.isTTY) {
        throw new PawlError(
          'INVALID_INPUT',
          'A terminal might obey the bytes of --raw. Send them to a file or a pipe.',
        );
      }
      const letter = await read((pawl) => pawl.deadLetters.get(id));
      if (options.raw) process.stdout.write(Buffer.from(letter.body, 'base64'));
      else printAs(options, letter, describeDeadLetter);
    });

  group
    .command('replay <id...>')
    .description('send dead letters again to where they came from')
    .action((ids: string[]) =>
      forEachLetter(ids, async (pawl, id) =>
        (await pawl.deadLetters.replay(id)).outcome === 'sent'
          ? `Dead letter ${id} is sent again.`
          : `Dead letter ${id} is dropped, because its run no longer needs it.`,
      ),
    );

  group
    .command('drop <id...>')
    .description('delete dead letters for good')
    .action((ids: string[]) =>
      forEachLetter(ids, async (pawl, id) => {
        await pawl.deadLetters.drop(id);
        return `Dead letter ${id} is dropped.`;
      }),
    );
}

/** Prints what `act` says of each letter. One that is refused fails the command, and does not stop the others. */
function forEachLetter(
  ids: readonly string[],
  act: (pawl: PawlClient, id: string) => Promise<string>,
): Promise<void> {
  return withBriefConnection([], async (connection) => {
    for (const id of new Set(ids)) {
      try {
        print(await connection.use((pawl) => act(pawl, id)));
      } catch (error) {
        if (!hasCode(error, 'DEAD_LETTER_NOT_FOUND') && !hasCode(error, 'DEAD_LETTER_NOT_REPLAYABLE'))
          throw error;
        failWith(error);
      }
    }
  });
}
