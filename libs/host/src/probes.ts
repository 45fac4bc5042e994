import { Controller, Get, Res } from '@nestjs/common';
import { Core } from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';

/** Whether the process has finished starting and has not begun to stop. */
export class Phase {
  serving = false;
}

@Controller()
export class ProbesController {
  private readonly metrics = new Registry();
  private readonly readiness = new Gauge({
    name: 'pawl_ready',
    help: '1 while the process takes work and reaches its broker.',
    registers: [this.metrics],
  });

  constructor(
    private readonly core: Core,
    private readonly phase: Phase,
  ) {
    collectDefaultMetrics({ register: this.metrics });
  }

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
  scrape(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    this.readiness.set(Number(this.isReady()));
    void reply.type(this.metrics.contentType);
    return this.metrics.metrics();
  }

  private isReady(): boolean {
    return this.phase.serving && this.core.broker.isReady();
  }
}
