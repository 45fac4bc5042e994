import { createHash } from 'node:crypto';
import { messageOf, type TaskEvent } from '@pawl/kernel';
import { Unavailable, type Job, type QueueName } from '@pawl/ports';
import { decodeTaskEvent } from '@pawl/protocol';
import type { Core, Feed } from '@pawl/runtime';
import type { Secrets } from '@pawl/secrets';
import { Webhook as Signer } from 'standardwebhooks';

export interface WebhookSettings {
  readonly url: string;
  readonly secretRef: string;
}

const SLOTS = 8;
const TIMEOUT_MS = 15_000;
const RETRY_FOR_MS = 86_400_000;
const BASE64_PREFIX = 'whsec_';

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
    if (stopping.aborted || clock.now() - Date.parse(event.at) < RETRY_FOR_MS) throw new Unavailable(reason);
    await broker.deadLetters.add({
      source: webhookQueue(this.settings),
      reason,
      body: Buffer.from(JSON.stringify(event)),
    });
  }

  /** Gives what went wrong, if anything did. */
  private async post(event: TaskEvent, stopping: AbortSignal): Promise<string | undefined> {
    const body = JSON.stringify(event);
    const sentAt = new Date(this.core.clock.now());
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
          'webhook-timestamp': String(Math.floor(sentAt.getTime() / 1000)),
          'webhook-signature': (await this.readSigner()).sign(event.id, sentAt, body),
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

  /** The secret is read for each event, so it can be rotated. One without the prefix is the key itself. */
  private async readSigner(): Promise<Signer> {
    const secret = await this.secrets.read(this.settings.secretRef);
    const key = secret.startsWith(BASE64_PREFIX)
      ? Buffer.from(secret.slice(BASE64_PREFIX.length), 'base64')
      : Buffer.from(secret);
    return new Signer(key, { format: 'raw' });
  }
}
