import { Controller, Get, Res } from '@nestjs/common';
import { BaseCore } from '@pawl/runtime';
import { gauge } from '@pawl/telemetry';
import { Lifecycle } from '@pawl/transport';
import type { FastifyReply } from 'fastify';
import { Exposition } from './exposition.ts';
import { Phase } from './phase.ts';

@Controller()
export class ProbesController {
  private readonly exposition = new Exposition();

  constructor(
    private readonly core: BaseCore,
    private readonly lifecycle: Lifecycle,
    private readonly phase: Phase,
  ) {}

  @Get('healthz')
  health(): { status: string } {
    return { status: 'ok' };
  }

  @Get('readyz')
  ready(@Res({ passthrough: true }) reply: FastifyReply): { status: string } {
    const ready = this.isReady();
    void reply.status(ready ? 200 : 503);
    return { status: ready ? 'ready' : 'not ready' };
  }

  @Get('metrics')
  async scrape(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const gauges = await Promise.all(this.lifecycle.gauges.map(async (read) => read()));
    void reply.type(this.exposition.contentType);
    return this.exposition.write([
      gauge('pawl_ready', '1 while the process takes work and its store answers.', Number(this.isReady())),
      ...this.core.metrics.read(),
      ...gauges.flat(),
    ]);
  }

  private isReady(): boolean {
    return this.phase.serving && this.core.store.isReady();
  }
}
