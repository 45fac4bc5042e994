import { Controller, Res } from '@nestjs/common';
import { BaseCore, ConversationsApi, type ConversationReader, type ConversationQuery } from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import { mayRead } from './access/user.ts';
import { sendJsonPieces } from './http/json-pieces.ts';
import { Readers } from './http/readers.ts';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

@Controller()
export class ConversationsController {
  private readonly conversations: ConversationsApi;

  constructor(
    core: BaseCore,
    private readonly readers: Readers,
  ) {
    this.conversations = new ConversationsApi(core);
  }

  @Route('getConversation')
  get(
    @Checked() { params: { id }, query, user }: CheckedRequest<'getConversation'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const memory = this.readers.of(reply.raw);
    const page = this.pageJson(id, query, { mayRead: (owner) => mayRead(user, owner), memory });
    return sendJsonPieces(reply, memory, page);
  }

  private async *pageJson(
    id: string,
    query: ConversationQuery,
    reader: ConversationReader,
  ): AsyncGenerator<string> {
    yield JSON.stringify(await this.conversations.get(id, query, reader));
  }
}
