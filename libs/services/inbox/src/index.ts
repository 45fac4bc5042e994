export { Announcer } from './announcer.ts';
export { Inbox } from './inbox.ts';
export { inboxService } from './service.ts';
export type { WebhookSettings } from './webhook.ts';
