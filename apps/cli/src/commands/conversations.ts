import type { ConversationQuery } from '@pawl/client';
import { Option, type Command } from 'commander';
import { read } from '../connection/connection.ts';
import { addDelete } from '../operate/erasure.ts';
import { describeConversation } from '../show/conversation.ts';
import { printPage, withPaging } from '../show/paging.ts';

export function conversations(program: Command): void {
  const group = program.command('conversations').description('show or delete conversations');

  withPaging(group.command('show <id>'))
    .description('show what was said in a conversation, oldest first')
    .addOption(new Option('--from <end>', 'the end whose page comes first').choices(['start', 'end']))
    .action(async (id: string, { json, ...query }: ConversationQuery & { json?: boolean }) => {
      const page = await read((pawl) => pawl.conversations.get(id, query));
      printPage({ json }, page, () => describeConversation(page));
    });

  addDelete(group, 'conversation');
}
