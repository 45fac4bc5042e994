import { createHash, createHmac } from 'node:crypto';
import { messageOf, type TaskEvent } from '@pawl/kernel';
import { Unavailable, type Job, type QueueName } from '@pawl/ports';
import { decodeTaskEvent } from '@pawl/protocol';
import type { Core, Feed } from '@pawl/runtime';
import type { Secrets } from '@pawl/secrets';

export interface WebhookSettings {
  readonly url: string;
  readonly secretRef: string;
}

const SLOTS = 8;
const TIMEOUT_MS = 15_000;
const PATIENCE_MS = 86_400_000;
const ENCODED = 'whsec_';

/** Each webhook has its own, so that one which is down delays no other. */
export function webhookQueue({ url }: WebhookSettings): QueueName {
  return `inbox.webhook-${createHash('sha256').update(url).digest('hex').slice(0, 12)}`;
}

/** Posts task events to one URL, signed as Standard Webhooks are. */
export class Webhook {
  readonly feed: Feed;

  constructor(
    private readonly core: Pick<Core, 'broker' | 'values' | 'clock'>,
    private readonly settings: WebhookSettings,
    private readonly secrets: Secrets,
  ) {
    this.feed = { sources: [core.broker.queues.source(webhookQueue(settings))], slots: SLOTS };
  }

  /** Throws while the receiver does not take the event, which brings the job back, until the event is a day old. */
  async handle({ body }: Job, stopping: AbortSignal): Promise<void> {
    const { broker, values, clock } = this.core;
    const event = await decodeTaskEvent(values, body);
    const fault = await this.post(event, stopping);
    if (fault === undefined) return;

    // Only the host: a chat service's URL is often a secret in itself.
    const reason = `The webhook at ${new URL(this.settings.url).host} did not take the event: ${fault}.`;
    if (stopping.aborted || clock.now() - Date.parse(event.at) < PATIENCE_MS) throw new Unavailable(reason);
    await broker.deadLetters.add({
      source: webhookQueue(this.settings),
      reason,
      body: Buffer.from(JSON.stringify(event)),
    });
  }

  /** Gives what went wrong, if anything did. */
  private async post(event: TaskEvent, stopping: AbortSignal): Promise<string | undefined> {
    const body = JSON.stringify(event);
    const timestamp = String(Math.floor(this.core.clock.now() / 1000));
    const attempt = new AbortController();
    const cancel = this.core.clock.after(TIMEOUT_MS, () =>
      attempt.abort(new Error('it did not answer in time')),
    );
    try {
      const response = await fetch(this.settings.url, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          'webhook-id': event.id,
          'webhook-timestamp': timestamp,
          'webhook-signature': `v1,${await this.sign(`${event.id}.${timestamp}.${body}`)}`,
        },
        body,
        redirect: 'manual',
        signal: AbortSignal.any([stopping, attempt.signal]),
      });
      await response.body?.cancel();
      return response.ok ? undefined : `it answered ${response.status}`;
    } catch (error) {
      return messageOf((error as Error).cause ?? error);
    } finally {
      cancel();
    }
  }

  private async sign(content: string): Promise<string> {
    const secret = await this.secrets.read(this.settings.secretRef);
    const key = secret.startsWith(ENCODED) ? Buffer.from(secret.slice(ENCODED.length), 'base64') : secret;
    return createHmac('sha256', key).update(content).digest('base64');
  }
}
