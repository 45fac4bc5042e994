import { Controller } from '@nestjs/common';
import type { Page } from '@pawl/ports';
import { BaseCore, UsageApi, type UsageGroup } from '@pawl/runtime';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

@Controller()
export class UsageController {
  private readonly usage: UsageApi;

  constructor(core: BaseCore) {
    this.usage = new UsageApi(core);
  }

  @Route('listUsage')
  list(@Checked() { query }: CheckedRequest<'listUsage'>): Promise<Page<UsageGroup>> {
    return this.usage.list(query);
  }
}
