import { headers, type MsgHdrs } from '@nats-io/transport-node';
import type { Reply } from '@pawl/ports';
import { REFUSED_HEADER, RESULTS_STREAM } from '@pawl/protocol';
import { lastLink } from './chain.ts';
import type { Session } from './connection.ts';
import { publishKeyed } from './keyed.ts';
import { remove } from './remove.ts';

export async function publishReply(
  session: Session,
  { subject, contentType, body, keep }: Reply,
): Promise<void> {
  if (!keep) {
    session.nats.publish(subject, body, { headers: contentHeaders(contentType) });
    return;
  }
  await keepResult(session, subject, body, contentHeaders(contentType));
  await takeBackIfDeleted(session, subject, body);
}

/**
 * A result can be published again, late, for a run that has expired or been erased. NATS cannot make a publish depend
 * on another stream, so the publisher looks afterwards. A result's subject ends in the id of its run.
 */
async function takeBackIfDeleted({ manager }: Session, subject: string, body: Uint8Array): Promise<void> {
  const last = await lastLink(manager, `run.${subject.slice(subject.lastIndexOf('.') + 1)}`);
  if (last?.position !== 0) return;
  const held = await manager.streams.getMessage(RESULTS_STREAM, { last_by_subj: subject });
  if (held && Buffer.compare(held.data, body) === 0)
    await remove(manager, RESULTS_STREAM, held.seq, { overwrite: true });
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
