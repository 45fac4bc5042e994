import { Controller, Res } from '@nestjs/common';
import { PawlError } from '@pawl/kernel';
import { BaseCore, ErasuresApi, subjectNotFound, type ErasureView, type Requester } from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import { mayControl, mayRead, type User } from './access/user.ts';
import { LONGEST_WAIT_SECONDS } from './contract/requests.ts';
import { Checked, Route, type CheckedRequest } from './http/route.ts';
import { within } from './http/waits.ts';

@Controller()
export class ErasuresController {
  private readonly erasures: ErasuresApi;

  constructor(private readonly core: BaseCore) {
    this.erasures = new ErasuresApi(core);
  }

  @Route('deleteRun')
  deleteRun(
    @Checked() { params: { id }, query, user }: CheckedRequest<'deleteRun'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ErasureView> {
    const requester = starterOrAdmin(user, { runId: id });
    return this.answer(query.wait, reply, (until) => this.erasures.eraseRun(id, requester, until));
  }

  @Route('deleteConversation')
  deleteConversation(
    @Checked() { params: { id }, query, user }: CheckedRequest<'deleteConversation'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ErasureView> {
    const requester = starterOrAdmin(user, { conversationId: id });
    return this.answer(query.wait, reply, (until) => this.erasures.eraseConversation(id, requester, until));
  }

  @Route('eraseByContext')
  eraseByContext(
    @Checked() { body, query, user }: CheckedRequest<'eraseByContext'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ErasureView> {
    const context = Object.fromEntries(
      Object.entries(body.context).map(([key, value]) => [key, String(value)]),
    );
    return this.answer(query.wait, reply, (until) => this.erasures.eraseByContext(context, user.name, until));
  }

  private async answer(
    seconds: number,
    reply: FastifyReply,
    erase: (until: AbortSignal) => Promise<ErasureView>,
  ): Promise<ErasureView> {
    const { clock } = this.core;
    const erasure = await within(Math.min(seconds, LONGEST_WAIT_SECONDS), { reply, clock }, erase);
    void reply.status(erasure.status === 'erased' ? 200 : 202);
    return erasure;
  }
}

/** What the user may not read is as good as unknown. */
function starterOrAdmin(user: User, subject: Parameters<typeof subjectNotFound>[0]): Requester {
  return {
    name: user.name,
    authorize({ startedBy, context = user.context }) {
      if (!mayRead(user, { startedBy, context })) throw subjectNotFound(subject);
      if (!mayControl(user, { startedBy, context }))
        throw new PawlError(
          'FORBIDDEN',
          `Only its starter or an admin may erase a ${'runId' in subject ? 'run' : 'conversation'}.`,
        );
    },
  };
}
