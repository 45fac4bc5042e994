import type { SendMessageRequest, StreamResponse, Task } from '@a2a-js/sdk';
import {
  PushNotificationNotSupportedError,
  RequestMalformedError,
  TaskNotCancelableError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import type { A2ARequestHandler } from '@a2a-js/sdk/server';
import { parseRef } from '@pawl/calls';
import { descriptorOf } from '@pawl/definitions';
import { isAgentRun, type Start } from '@pawl/kernel';
import { runNotFound } from '@pawl/runtime';
import { LONGEST_WAIT_SECONDS } from '../contract/requests.ts';
import type { Offer } from '../peer/offer.ts';
import type { Peer } from '../peer/peer.ts';
import { beginTask, contextIdOf } from './begin.ts';
import { replyTo } from './reply.ts';
import { recordShown } from './shown.ts';
import { awaitsPerson, outlineOf, questionFor, questionsOf, taskOf, type TaskAccess } from './task.ts';
import { updatesOf } from './updates.ts';

const ID_CHARS = 256;
const NO_PUSH = 'This gateway sends no push notifications. Use SubscribeToTask.';

/** A2A's methods for one request to one offer. A task is a run, so nothing is kept here. */
export class Handler implements A2ARequestHandler {
  /** The result of the method that was called, unless that method streams. */
  outcome?: Promise<unknown>;

  constructor(
    private readonly peer: Peer,
    private readonly offer: Offer,
    private readonly hungUp: AbortSignal,
  ) {}

  sendMessage(request: SendMessageRequest): Promise<Task> {
    return this.record(async () => {
      const access = await this.accept(request);
      if (!access.readable) return outlineOf(access);
      const seconds = request.configuration?.returnImmediately ? 0 : LONGEST_WAIT_SECONDS;
      return recordShown(this.peer, taskOf(access, await this.peer.wait(access.id, seconds, awaitsPerson)));
    });
  }

  async *sendMessageStream(request: SendMessageRequest): AsyncGenerator<StreamResponse, void, undefined> {
    const access = await this.accept(request);
    if (access.readable) yield* this.follow(access, 'question');
    else yield { payload: { $case: 'task', value: outlineOf(access) } };
  }

  getTask({ id }: { id: string }): Promise<Task> {
    return this.record(async () => {
      const access = this.accessTo(await this.peer.find(id));
      const now = await this.peer.progress.get(id);
      if (access.readable) return recordShown(this.peer, taskOf(access, now));
      const question = now && questionFor(access.user, questionsOf(now));
      if (!question) throw runNotFound(id);
      return recordShown(this.peer, outlineOf(access, question));
    });
  }

  async *resubscribe({ id }: { id: string }): AsyncGenerator<StreamResponse, void, undefined> {
    const access = this.accessTo(await this.peer.findReadable(id));
    if (await this.hasEnded(id)) throw new UnsupportedOperationError(`Task ${id} has ended. Use GetTask.`);
    yield* this.follow(access, 'end');
  }

  cancelTask({ id }: { id: string }): Promise<Task> {
    return this.record(async () => {
      const start = await this.peer.findReadable(id);
      const access = this.accessTo(start);
      const { status } = await this.peer.cancel(start);
      if (status !== 'cancelled') throw new TaskNotCancelableError(`Task ${id} has ${status} already.`);
      return taskOf(access, await this.peer.progress.get(id));
    });
  }

  readonly listTasks = this.refusal(UnsupportedOperationError, 'List runs with GET /v1/runs.');
  readonly getAgentCard = this.refusal(UnsupportedOperationError, 'There is only the well-known card.');
  readonly getAuthenticatedExtendedAgentCard = this.getAgentCard;
  readonly createTaskPushNotificationConfig = this.refusal(PushNotificationNotSupportedError, NO_PUSH);
  readonly getTaskPushNotificationConfig = this.createTaskPushNotificationConfig;
  readonly listTaskPushNotificationConfigs = this.createTaskPushNotificationConfig;
  readonly deleteTaskPushNotificationConfig = this.createTaskPushNotificationConfig;

  /** A message begins a task, or replies to the one that it names or that asks in its context. */
  private async accept({ message, configuration, metadata }: SendMessageRequest): Promise<TaskAccess> {
    if (!message) throw new RequestMalformedError('message is required.');
    if (Math.max(message.messageId.length, message.contextId.length) > ID_CHARS) {
      throw new RequestMalformedError(`messageId and contextId must have at most ${ID_CHARS} characters.`);
    }
    if (configuration?.taskPushNotificationConfig) throw new PushNotificationNotSupportedError(NO_PUSH);
    const id = message.taskId || (await beginTask(this.peer, this.offer, message, metadata));
    const access = this.accessTo(await this.peer.find(id));
    if (message.taskId) await replyTo(this.peer, access, message);
    return access;
  }

  /** An endpoint knows only the runs of its own definition, in any version. */
  private accessTo(start: Start): TaskAccess {
    const { id, type, input } = start;
    const ref = input[descriptorOf(type).inputKeys.ref];
    if (type !== this.offer.type || typeof ref !== 'string' || parseRef(ref)?.name !== this.offer.name) {
      throw runNotFound(id);
    }
    return { id, contextId: contextIdOf(start), user: this.peer.user, readable: this.peer.mayRead(start) };
  }

  private follow(
    access: TaskAccess,
    until: 'end' | 'question',
  ): AsyncIterable<StreamResponse, void, undefined> {
    return updatesOf(this.peer, access, { until, hungUp: this.hungUp, drafts: isAgentRun(this.offer.type) });
  }

  private async hasEnded(id: string): Promise<boolean> {
    return (await this.peer.progress.get(id))?.run.endedAt !== undefined;
  }

  private record<T>(method: () => Promise<T>): Promise<T> {
    return (this.outcome = method());
  }

  private refusal(Refusal: new (message: string) => Error, message: string): () => Promise<never> {
    return () => Promise.reject(new Refusal(message));
  }
}
