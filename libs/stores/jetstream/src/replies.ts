import { headers, type MsgHdrs } from '@nats-io/transport-node';
import type { Reply } from '@pawl/ports';
import { REFUSED_HEADER, RESULTS_STREAM } from '@pawl/protocol';
import type { Session } from './connection.ts';
import { publishKeyed } from './keyed.ts';

export async function publishReply(
  session: Session,
  { subject, contentType, body, keep }: Reply,
): Promise<void> {
  if (keep) await keepResult(session, subject, body, contentHeaders(contentType));
  else session.nats.publish(subject, body, { headers: contentHeaders(contentType) });
}

/** Subscribers hear a result even if the stream has it already. Whatever else the stream holds there is replaced. */
export async function keepResult(
  session: Session,
  subject: string,
  body: Uint8Array,
  sent: MsgHdrs,
): Promise<void> {
  await publishKeyed(
    session,
    { stream: RESULTS_STREAM, subject, body, headers: sent },
    ({ data, header }) =>
      Buffer.compare(data, body) === 0 && header.get(REFUSED_HEADER) === sent.get(REFUSED_HEADER),
  );
}

export function contentHeaders(contentType: string): MsgHdrs {
  const sent = headers();
  sent.set('Content-Type', contentType);
  return sent;
}
