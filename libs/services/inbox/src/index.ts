export { Announcer } from './announcer.ts';
export { FleetGauges } from './fleet-gauges.ts';
export { Inbox } from './inbox.ts';
export { Webhook, webhookQueue, type WebhookSettings } from './webhook.ts';
