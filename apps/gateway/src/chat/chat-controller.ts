import { createHash } from 'node:crypto';
import { Controller, Res } from '@nestjs/common';
import { parseRef } from '@pawl/calls';
import { PawlError, traceUnder, type RunView } from '@pawl/kernel';
import {
  allowsDefinition,
  BaseCore,
  DefinitionsApi,
  queuedInConversation,
  queuedStartOf,
  RunsApi,
} from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import canonical from 'safe-stable-stringify';
import { asStarter, mayRead, type Ownership, type User } from '../access/user.ts';
import { isProblemCode } from '../contract/problems.ts';
import { EventStreams } from '../http/event-stream.ts';
import { Readers } from '../http/readers.ts';
import { Checked, Route, type CheckedRequest } from '../http/route.ts';
import { traceOfRequest } from '../http/trace.ts';
import { END_OF_STREAM, UI_MESSAGE_STREAM_HEADER } from './chunks.ts';
import { Responses } from './responses.ts';
import { newMessageOf } from './user-message.ts';

/** Serves a chat page that uses the AI SDK's client. */
@Controller()
export class ChatController {
  constructor(
    private readonly core: BaseCore,
    private readonly streams: EventStreams,
    private readonly readers: Readers,
  ) {}

  @Route('sendChatMessage', { lastItemOf: 'messages' })
  async send(
    @Checked() { params: { ref }, body, user }: CheckedRequest<'sendChatMessage'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    // With `join`, a correction reaches the model at its next turn, and a "thanks" withdraws no waiting call.
    const { id: conversationId, context, priority, whenBusy = 'join' } = body;
    if (body.trigger === 'regenerate-message') throw notOffered('Regenerating a response');
    const { id: messageId, prompt } = newMessageOf(body);
    const id = runIdOf(user, conversationId, messageId);
    // The client names a message that it sends again, or has edited. A message that is unknown here may be either.
    const isRevisited = body.messageId != null;
    if (isRevisited && !(await this.isAccepted(id))) throw notOffered('Editing a message');
    if (allowsDefinition(user, ref)) await new DefinitionsApi(this.core).get('agent', ref);

    const input = { ...body.input, agentRef: ref, prompt };
    const { run } = await new RunsApi(this.core)
      .start(
        { id, type: 'agent:run', input, conversationId, context, whenBusy, priority },
        { ...asStarter(user), trace: traceUnder(traceOfRequest(reply.request)) },
      )
      .catch((error: unknown) => {
        if (!(error instanceof PawlError) || error.code !== 'RUN_ID_CONFLICT') throw error;
        throw isRevisited ? notOffered('Editing a message') : idTaken(messageId);
      });
    assertAdmitted(run);
    await this.stream(reply, [id]);
  }

  /** Another's conversation is as good as one that has yet to begin. */
  @Route('resumeChat')
  async resume(
    @Checked() { params: { ref, id }, user }: CheckedRequest<'resumeChat'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const mayFollow = (owner: Ownership, agentRef = ''): boolean =>
      mayRead(user, owner) && allowsDefinition(user, ref) && parseRef(agentRef)?.name === parseRef(ref)?.name;

    // The queue is read before the line, so that a start which moves from one to the other is not missed.
    const queued: string[] = [];
    for await (const start of queuedInConversation(this.core, id))
      if (mayFollow(start, start.input.agentRef as string)) queued.push(start.id);
    const founding = await this.core.conversations.founding(id);
    const isTheirs = founding && mayFollow({ ...founding, ...founding.admission }, founding.admission.ref);
    const inLine = isTheirs ? await this.responsesFor(reply).unfinished(id) : [];

    const unfinished = [...new Set([...inLine, ...queued])];
    if (unfinished.length === 0) return void reply.status(204).send();
    await this.stream(reply, unfinished);
  }

  private async stream(reply: FastifyReply, messageIds: readonly string[]): Promise<void> {
    // A response may wait for hours, so a gateway that is stopping drops it, and its client resumes at another.
    const cancelLimit = reply.server.requests.limitWait(() => reply.raw.destroy());
    try {
      await this.streams.send(reply, (hungUp) => this.responsesFor(reply).to(messageIds, hungUp), undefined, {
        headers: { [UI_MESSAGE_STREAM_HEADER]: 'v1' },
        last: END_OF_STREAM,
      });
    } finally {
      cancelLimit();
    }
  }

  private responsesFor({ raw }: FastifyReply): Responses {
    return new Responses(this.core, this.readers.of(raw));
  }

  private async isAccepted(id: string): Promise<boolean> {
    return Boolean((await queuedStartOf(this.core, id)) ?? (await this.core.runs.load(id)));
  }
}

/** The same on every replica, so that a message which is sent again starts nothing twice. */
function runIdOf({ name, context }: User, conversationId: string, messageId: string): string {
  const hash = createHash('sha256').update(canonical([name, context ?? {}, conversationId, messageId]));
  return `chat-${hash.digest('hex').slice(0, 32)}`;
}

/** A run that failed before it had an agent was refused, for a reason that lies in the request. */
function assertAdmitted({ ref, error }: RunView): void {
  if (ref === undefined && error && isProblemCode(error.code)) throw PawlError.of(error);
}

function notOffered(what: string): PawlError {
  return new PawlError(
    'NOT_OFFERED',
    `${what} is not offered, because what the agent has done cannot be taken back. Send a new message.`,
  );
}

function idTaken(messageId: string): PawlError {
  return new PawlError(
    'RUN_ID_CONFLICT',
    `This chat already has a different message with the id ${JSON.stringify(messageId)}. Give each message an id of its own.`,
  );
}
