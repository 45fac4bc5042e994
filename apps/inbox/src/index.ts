import { Controller, Module, type DynamicModule, type Type } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import {
  Announcer,
  FleetGauges,
  Inbox,
  Webhook,
  webhookQueue,
  type WebhookSettings,
} from '@pawl/inbox-service';
import type { Job } from '@pawl/ports';
import { Core } from '@pawl/runtime';
import type { Secrets } from '@pawl/secrets';
import { Lifecycle, OnJob } from '@pawl/transport';

@Controller()
class InboxController {
  private readonly inbox: Inbox;

  constructor(
    core: Core,
    private readonly announcer: Announcer,
    lifecycle: Lifecycle,
  ) {
    this.inbox = new Inbox(core);
    lifecycle.services.add('inbox');
    lifecycle.consume('command', this.inbox.feed, { awaited: true });
    lifecycle.keepRunning(() => Promise.resolve(core.inbox.connect(this.inbox)));
    lifecycle.consume('task-event', announcer.feed);
    lifecycle.keepRunning((signal) => this.inbox.keepIndex(signal));
    const gauges = new FleetGauges(core);
    lifecycle.report(() => gauges.read());
  }

  @OnJob('command')
  record(@Payload() job: Job): Promise<void> {
    return this.inbox.handle(job);
  }

  @OnJob('task-event')
  announce(@Payload() job: Job): Promise<void> {
    return this.announcer.handle(job);
  }
}

function webhookController(settings: WebhookSettings, secrets: Secrets): Type {
  const queue = webhookQueue(settings);

  @Controller()
  class WebhookController {
    private readonly webhook: Webhook;

    constructor(core: Core, lifecycle: Lifecycle) {
      this.webhook = new Webhook(core, settings, secrets);
      lifecycle.consume(queue, this.webhook.feed);
    }

    @OnJob(queue)
    post(@Payload() job: Job, @Ctx() stopping: AbortSignal): Promise<void> {
      return this.webhook.handle(job, stopping);
    }
  }
  return WebhookController;
}

@Module({ controllers: [InboxController] })
export class InboxModule {
  static notifying(webhooks: readonly WebhookSettings[], secrets: Secrets): DynamicModule {
    const useFactory = (core: Core): Announcer => new Announcer(core, webhooks.map(webhookQueue));
    return {
      module: InboxModule,
      controllers: webhooks.map((settings) => webhookController(settings, secrets)),
      providers: [{ provide: Announcer, inject: [Core], useFactory }],
    };
  }
}
