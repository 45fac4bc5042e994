import { Controller } from '@nestjs/common';
import type { Pause } from '@pawl/kernel';
import type { Page } from '@pawl/ports';
import { BaseCore, PausesApi } from '@pawl/runtime';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

@Controller()
export class PausesController {
  private readonly pauses: PausesApi;

  constructor(core: BaseCore) {
    this.pauses = new PausesApi(core);
  }

  @Route('listPauses')
  async list(): Promise<Page<Pause>> {
    return { items: await this.pauses.list(), next: null };
  }

  @Route('pause')
  pause(@Checked() { user, body }: CheckedRequest<'pause'>): Promise<Pause> {
    return this.pauses.pause(body, user.name);
  }

  @Route('resume')
  resume(@Checked() { user, params }: CheckedRequest<'resume'>): Promise<Pause> {
    return this.pauses.resume(params.target, user.name);
  }
}
