import type { Type } from '@nestjs/common';
import { inboxService, type WebhookSettings } from '@pawl/inbox-service';
import type { Secrets } from '@pawl/secrets';
import { serviceModule } from '@pawl/transport';

export const InboxModule = {
  notifying: (webhooks: readonly WebhookSettings[], secrets: Secrets): Type =>
    serviceModule('inbox', (core) => inboxService(core, { webhooks, secrets })),
};
