import type { Clock } from '@pawl/ports';
import type { FastifyReply } from 'fastify';

/** A start may be accepted a moment before it is recorded, so an unknown id is given this long. */
export const GRACE_SECONDS = 2;

/** Runs `work` with a signal that aborts when the client hangs up. */
export function whileConnected<T>(
  reply: FastifyReply,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return untilAborted(new AbortController(), reply, work);
}

/** Runs `work` with a signal that aborts when the time is up, the client hangs up, or the gateway must stop. */
export async function within<T>(
  seconds: number,
  { reply, clock }: { reply: FastifyReply; clock: Clock },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const cancel = clock.after(seconds * 1000, () => controller.abort());
  const cancelLimit = reply.server.requests.limitWait(() => controller.abort());
  try {
    return await untilAborted(controller, reply, work);
  } finally {
    cancel();
    cancelLimit();
  }
}

async function untilAborted<T>(
  controller: AbortController,
  { raw: response }: FastifyReply,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const abort = (): void => controller.abort();
  if (response.destroyed) abort();
  response.once('close', abort);
  try {
    return await work(controller.signal);
  } finally {
    response.off('close', abort);
  }
}
