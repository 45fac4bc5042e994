import { Controller, Res } from '@nestjs/common';
import { traceUnder, type RunView } from '@pawl/kernel';
import type { Page } from '@pawl/ports';
import { BaseCore, SchedulesApi, type ScheduleView } from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import { Checked, Route, type CheckedRequest } from './http/route.ts';
import { traceOfRequest } from './http/trace.ts';

@Controller()
export class SchedulesController {
  private readonly schedules: SchedulesApi;

  constructor(core: BaseCore) {
    this.schedules = new SchedulesApi(core);
  }

  @Route('listSchedules')
  list(): Promise<Page<ScheduleView>> {
    return this.schedules.list();
  }

  @Route('pauseSchedule')
  pause(@Checked() { params, user }: CheckedRequest<'pauseSchedule'>): Promise<ScheduleView> {
    return this.schedules.pause(params.name, user.name);
  }

  @Route('resumeSchedule')
  resume(@Checked() { params }: CheckedRequest<'resumeSchedule'>): Promise<ScheduleView> {
    return this.schedules.resume(params.name);
  }

  @Route('triggerSchedule')
  async trigger(
    @Checked() { params, body, user }: CheckedRequest<'triggerSchedule'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RunView> {
    const trace = traceUnder(traceOfRequest(reply.request));
    const { run, recorded } = await this.schedules.trigger(params.name, {
      id: body.id,
      by: user.name,
      trace,
    });
    void reply.status(recorded ? 200 : 202).header('location', `/v1/runs/${run.id}`);
    return run;
  }
}
