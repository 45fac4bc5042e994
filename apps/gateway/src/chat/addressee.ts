import { whereJoinedAreRead } from '@pawl/agent';
import type { RunEvent } from './tool-parts.ts';

/**
 * Tells which message a run is responding to, as its events go by. That is its own at first, and then each message
 * that it takes, from the moment that its model is given it. A message is known by the id of the run that it started.
 */
export class Addressee {
  /** The messages whose responses are over, or that get none of their own. */
  readonly past = new Set<string>();
  private unread: string[] = [];
  private readonly readsJoined = whereJoinedAreRead();

  constructor(
    public current: string,
    private readonly isRepeat: (messageId: string) => Promise<boolean>,
  ) {}

  async apply(event: RunEvent): Promise<void> {
    const latest = this.readsJoined(event) ? this.unread.pop() : undefined;
    if (latest !== undefined) {
      this.turnTo(latest);
      return;
    }

    const { type, data } = event;
    switch (type) {
      case 'message.joined':
        this.unread.push(data.runId);
        return;
      case 'message.replied': {
        this.turnTo(data.runId);
        return;
      }
      // The reply to a sub-agent's question is recorded in the same way as a repeat.
      case 'message.skipped':
        if (await this.isRepeat(data.runId)) this.past.add(data.runId);
        else this.turnTo(data.runId);
        return;
      default:
        return;
    }
  }

  /** Messages that are read together get one response, which is the latest's. */
  private turnTo(messageId: string): void {
    for (const earlier of [this.current, ...this.unread]) this.past.add(earlier);
    this.unread = [];
    this.current = messageId;
  }
}
