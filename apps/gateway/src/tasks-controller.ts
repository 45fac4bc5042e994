import { Controller } from '@nestjs/common';
import type { Page } from '@pawl/broker';
import type { TaskView } from '@pawl/kernel';
import { Core, TasksApi } from '@pawl/runtime';
import type { z } from 'zod';
import type { taskDecision } from './contract/responses.ts';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

type TaskDecision = z.output<typeof taskDecision>;

@Controller()
export class TasksController {
  private readonly tasks: TasksApi;

  constructor(core: Core) {
    this.tasks = new TasksApi(core);
  }

  @Route('listTasks')
  list(@Checked() { query }: CheckedRequest<'listTasks'>): Promise<Page<TaskView>> {
    return this.tasks.list(query);
  }

  @Route('getTask')
  get(@Checked() { params }: CheckedRequest<'getTask'>): Promise<TaskView> {
    return this.tasks.get(params.id);
  }

  @Route('claimTask')
  async claim(@Checked() { params, user }: CheckedRequest<'claimTask'>): Promise<TaskView> {
    await this.tasks.act(params.id, 'claim', { by: user.name });
    return this.tasks.get(params.id);
  }

  @Route('releaseTask')
  async release(@Checked() { params, user }: CheckedRequest<'releaseTask'>): Promise<TaskView> {
    await this.tasks.act(params.id, 'release', { by: user.name });
    return this.tasks.get(params.id);
  }

  @Route('approveTask')
  async approve(@Checked() { params, body, user }: CheckedRequest<'approveTask'>): Promise<TaskDecision> {
    const task = await this.tasks.act(params.id, 'approve', { ...body, by: user.name });
    return { ...task, verdict: 'approved' };
  }

  @Route('rejectTask')
  async reject(@Checked() { params, body, user }: CheckedRequest<'rejectTask'>): Promise<TaskDecision> {
    const task = await this.tasks.act(params.id, 'reject', { ...body, by: user.name });
    return { ...task, verdict: 'rejected' };
  }

  @Route('replyToTask')
  async reply(@Checked() { params, body, user }: CheckedRequest<'replyToTask'>): Promise<TaskDecision> {
    const task = await this.tasks.act(params.id, 'reply', { ...body, by: user.name });
    return { ...task, verdict: 'replied' };
  }
}
