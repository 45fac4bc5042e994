import { JetStreamApiCodes, JetStreamApiError, type ApiError } from '@nats-io/jetstream';
import type { Session } from './connection.ts';

interface Answer {
  readonly message?: { readonly seq: number };
  readonly error?: ApiError;
}

/**
 * The sequence of the last message that matches a subject, or 0, from the stream's leader. Workers ask this before
 * every call. The client's `getMessage` would cost them a stack trace for each miss.
 */
export async function lastSequenceOf(
  { nats, js }: Session,
  stream: string,
  subject: string,
): Promise<number> {
  const request = Buffer.from(JSON.stringify({ last_by_subj: subject }));
  const { message, error } = (
    await nats.request(`${js.apiPrefix}.STREAM.MSG.GET.${stream}`, request)
  ).json<Answer>();
  if (error && error.err_code !== JetStreamApiCodes.NoMessageFound) throw new JetStreamApiError(error);
  return message?.seq ?? 0;
}
