import { jetstreamManager, type JetStreamManager, type MsgRequest, type StoredMsg } from '@nats-io/jetstream';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import type { RunView } from '@pawl/kernel';
import { skimEntry } from '@pawl/protocol';
import type { StoredAt } from '../ledger/evidence.ts';
import { startOf } from '../scenarios.ts';

/** The streams that are empty once every run has ended. */
const TRANSIENT = ['INTAKE', 'REDUCER', 'INBOX', 'MODEL', 'TOOL', 'TIMERS', 'DEAD_LETTERS'];

/** The harness's own connection to the cluster, through the plain NATS client. */
export class NatsCaller {
  private constructor(
    private readonly nats: NatsConnection,
    private readonly manager: JetStreamManager,
  ) {}

  static async connect(url: string): Promise<NatsCaller> {
    const nats = await connect({ servers: url.split(','), maxReconnectAttempts: -1, reconnectTimeWait: 250 });
    return new NatsCaller(nats, await jetstreamManager(nats, { checkAPI: false }));
  }

  async start(id: string): Promise<void> {
    const { type, input } = startOf(id);
    await this.manager.jetstream().publish(type.replace(':', '.'), JSON.stringify({ id, ...input }));
  }

  async results(): Promise<Map<string, RunView>> {
    const runs = (await this.stored('PAWL_RESULTS')).map((message) => message.json<RunView>());
    return new Map(runs.map((run) => [run.id, run]));
  }

  async storedAt(): Promise<StoredAt> {
    // Of entries with one stamp, the first counts.
    const entries = (await this.stored('PAWL_JOURNAL')).toReversed();
    const times = new Map(
      entries.map(({ subject, data, time }) => [`${subject} ${skimEntry(data).at}`, time]),
    );
    return (runId, stamp) => times.get(`pawl.journal.run.${runId} ${stamp}`)?.getTime() ?? stamp;
  }

  async leftovers(): Promise<string[]> {
    const streams = await Promise.all(TRANSIENT.map((name) => this.stored(`PAWL_${name}`)));
    return streams.flat().map(({ subject }) => subject);
  }

  close(): Promise<void> {
    return this.nats.close();
  }

  private async stored(stream: string): Promise<StoredMsg[]> {
    const messages: StoredMsg[] = [];
    for (;;) {
      const next = { seq: (messages.at(-1)?.seq ?? 0) + 1, next_by_subj: '>' } as MsgRequest;
      const message = await this.manager.streams.getMessage(stream, next);
      if (!message) return messages;
      messages.push(message);
    }
  }
}
