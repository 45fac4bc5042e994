import { Controller, Res } from '@nestjs/common';
import type { TaskView } from '@pawl/kernel';
import type { Page } from '@pawl/ports';
import { BaseCore, TasksApi, type TaskDecision } from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import { asTaskUser } from './access/user.ts';
import { periodOf } from './contract/requests.ts';
import { EventStreams } from './http/event-stream.ts';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

@Controller()
export class TasksController {
  private readonly tasks: TasksApi;

  constructor(
    core: BaseCore,
    private readonly streams: EventStreams,
  ) {
    this.tasks = new TasksApi(core);
  }

  @Route('listTasks')
  list(
    @Checked() { query: { group, ...query }, user }: CheckedRequest<'listTasks'>,
  ): Promise<Page<TaskView>> {
    const groups = group === undefined ? undefined : [group];
    return this.tasks.list({ ...query, ...periodOf(query), groups }, asTaskUser(user));
  }

  @Route('followTasks')
  follow(@Checked() { user }: CheckedRequest<'followTasks'>, @Res() reply: FastifyReply): Promise<void> {
    return this.streams.send(reply, (hungUp) => this.tasks.follow(asTaskUser(user), hungUp));
  }

  @Route('getTask')
  get(@Checked() { params, user }: CheckedRequest<'getTask'>): Promise<TaskView> {
    return this.tasks.get(params.id, asTaskUser(user));
  }

  @Route('claimTask')
  claim(@Checked() { params, user }: CheckedRequest<'claimTask'>): Promise<TaskView> {
    return this.tasks.change(params.id, 'claim', { by: user.name }, asTaskUser(user));
  }

  @Route('releaseTask')
  release(@Checked() { params, user }: CheckedRequest<'releaseTask'>): Promise<TaskView> {
    return this.tasks.change(params.id, 'release', { by: user.name }, asTaskUser(user));
  }

  @Route('reassignTask')
  reassign(@Checked() { params, body, user }: CheckedRequest<'reassignTask'>): Promise<TaskView> {
    const given = { ...body, groups: [...new Set(body.groups)], by: user.name };
    return this.tasks.change(params.id, 'reassign', given, asTaskUser(user));
  }

  @Route('approveTask')
  approve(@Checked() { params, body, user }: CheckedRequest<'approveTask'>): Promise<TaskDecision> {
    return this.tasks.decide(params.id, 'approve', { ...body, by: user.name }, asTaskUser(user));
  }

  @Route('rejectTask')
  reject(@Checked() { params, body, user }: CheckedRequest<'rejectTask'>): Promise<TaskDecision> {
    return this.tasks.decide(params.id, 'reject', { ...body, by: user.name }, asTaskUser(user));
  }

  @Route('reviseTask')
  revise(@Checked() { params, body, user }: CheckedRequest<'reviseTask'>): Promise<TaskDecision> {
    return this.tasks.decide(params.id, 'revise', { ...body, by: user.name }, asTaskUser(user));
  }

  @Route('replyToTask')
  reply(@Checked() { params, body, user }: CheckedRequest<'replyToTask'>): Promise<TaskDecision> {
    return this.tasks.decide(params.id, 'reply', { ...body, by: user.name }, asTaskUser(user));
  }
}
