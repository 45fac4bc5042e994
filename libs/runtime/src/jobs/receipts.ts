import { randomUUID } from 'node:crypto';
import { PawlError, type Failure } from '@pawl/kernel';
import type { Broker, Clock, Dispatch, Signals } from '@pawl/ports';
import { decodeReceipt, encodeReceipt } from '@pawl/protocol';

/** How long a sender waits to hear that its job was recorded. */
export const PATIENCE_MS = 5000;

const TOPIC = /^receipt\.[\w-]+$/;

/**
 * Queues a job and waits for its receipt. Throws the refusal if it was refused.
 * False means that no receipt came in time; the job is queued all the same.
 */
export async function ask(
  { broker, clock }: { broker: Broker; clock: Clock },
  jobFor: (replyTo: string) => Dispatch | Promise<Dispatch>,
): Promise<boolean> {
  const replyTo = `receipt.${randomUUID()}`;
  let hear: (body?: Uint8Array) => void = () => undefined;
  const heard = new Promise<Uint8Array | undefined>((resolve) => (hear = resolve));
  const stopListening = broker.listen(replyTo, hear);
  try {
    await broker.dispatch([await jobFor(replyTo)]);
    const cancel = clock.after(PATIENCE_MS, hear);
    const body = await heard;
    cancel();
    if (!body) return false;
    const { refusal } = decodeReceipt(body);
    if (refusal) throw PawlError.of(refusal);
    return true;
  } finally {
    stopListening();
  }
}

export async function reply(
  signals: Signals,
  topic: string | undefined,
  refusal: Failure | undefined,
): Promise<void> {
  if (topic !== undefined && TOPIC.test(topic)) {
    await signals.dispatch([{ kind: 'signal', topic, body: encodeReceipt(refusal) }]);
  }
}
