import { sameStart, type Start } from '@pawl/kernel';
import { decodeReducerJob, Unreadable } from '@pawl/protocol';
import type { BaseCore } from '../base-core.ts';
import { logOf } from './conversations.ts';

type Stores = Pick<BaseCore, 'broker' | 'values'>;

// A start from the gateway is accepted once it is queued. Its key lets others find it before it is recorded.

export function startKey({ id, conversationId }: Start, receipt: string): string {
  return `start.${tokenOf(conversationId)}.${id}.${receipt.replace('.', '-')}`;
}

export function queuedInConversation(stores: Stores, conversationId: string): AsyncGenerator<Start> {
  return queued(stores, `start.${tokenOf(conversationId)}.*.*`);
}

export async function queuedStartOf(stores: Stores, runId: string): Promise<Start | undefined> {
  for await (const start of queued(stores, `start.*.${runId}.*`)) return start;
  return undefined;
}

/** Whether the queue holds this start, and not merely another with its id. */
export async function isStartQueued(stores: Stores, start: Start): Promise<boolean> {
  for await (const each of queued(stores, `start.*.${start.id}.*`)) if (sameStart(each, start)) return true;
  return false;
}

async function* queued({ broker, values }: Stores, pattern: string): AsyncGenerator<Start> {
  if (!broker) return;
  for await (const { body } of broker.queues.find('reducer.inputs', pattern)) {
    try {
      const { input } = await decodeReducerJob(values, body);
      if (input.type === 'start') yield input.start;
    } catch (error) {
      // Whoever takes that job will make it a dead letter.
      if (!(error instanceof Unreadable)) throw error;
    }
  }
}

function tokenOf(conversationId: string | undefined): string {
  return conversationId === undefined ? '-' : logOf(conversationId);
}
