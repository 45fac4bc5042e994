import { ProtocolError, type Client } from '@modelcontextprotocol/client';
import { failedToConnect } from '@pawl/connectors';
import { BusyError, NotSentError } from './not-sent.ts';
import { causesOf } from './refusal.ts';

/** `auto` begins with the `server/discover` of revision 2026-07-28, and `legacy` with the older `initialize`. */
export type Negotiation = 'auto' | 'legacy';

/** An older server may fail in any way on a method that it does not know, so `initialize` gets its own try. */
export async function negotiateOverHttp(connect: (mode: Negotiation) => Promise<Client>): Promise<Client> {
  try {
    return await connect('auto');
  } catch (error) {
    const unrelated = causesOf(error).find(
      (each) => each instanceof BusyError || each instanceof NotSentError || failedToConnect(each),
    );
    if (unrelated) throw unrelated;
    return connect('legacy');
  }
}

/**
 * Many older programs exit or fall silent if `initialize` does not come first, and silence cannot be told from
 * a slow start. So only a program that refuses `initialize` is started again and asked the newer way.
 */
export async function negotiateOverStdio(connect: (mode: Negotiation) => Promise<Client>): Promise<Client> {
  try {
    return await connect('legacy');
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    return connect('auto').catch(() => Promise.reject(error));
  }
}
