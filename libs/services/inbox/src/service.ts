import type { Core, CoreOf, Service } from '@pawl/runtime';
import type { Secrets } from '@pawl/secrets';
import { Announcer } from './announcer.ts';
import { FleetGauges } from './fleet-gauges.ts';
import { Inbox } from './inbox.ts';
import { Webhook, webhookQueue, type WebhookSettings } from './webhook.ts';

type InboxCore = Pick<Core, 'inbox'> &
  CoreOf<typeof Inbox> &
  CoreOf<typeof Announcer> &
  CoreOf<typeof FleetGauges> &
  CoreOf<typeof Webhook>;

export interface Notifications {
  readonly webhooks: readonly WebhookSettings[];
  /** Has the keys that sign them. */
  readonly secrets: Secrets;
}

/** Records what people do with tasks, sends out task events, keeps the index, and measures the fleet. */
export function inboxService(core: InboxCore, notifications?: Notifications): Service {
  const inbox = new Inbox(core);
  const gauges = new FleetGauges(core);
  const webhooks = new Map(
    notifications?.webhooks.map((each) => [
      webhookQueue(each),
      new Webhook(core, each, notifications.secrets),
    ]),
  );
  return {
    handlers: {
      command: inbox,
      event: new Announcer(core, [...webhooks.keys()]),
      ...Object.fromEntries(webhooks),
    },
    awaited: ['command'],
    loops: [() => core.inbox.connect(inbox), (signal) => inbox.keepIndex(signal)],
    gauges: () => gauges.read(),
  };
}
