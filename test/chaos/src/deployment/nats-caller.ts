import { jetstreamManager, type JetStreamManager, type MsgRequest, type StoredMsg } from '@nats-io/jetstream';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import type { RunView } from '@pawl/kernel';
import { decodeOutbox, decodeTimer, skimEntry } from '@pawl/protocol';
import type { StoredAt } from '../ledger/evidence.ts';
import { startOf } from '../scenarios.ts';

/** The streams that are empty once every run has ended. */
const TRANSIENT = ['INTAKE', 'REDUCER', 'INBOX', 'MODEL', 'TOOL', 'DEAD_LETTERS'];
const JOURNAL = 'PAWL_JOURNAL';
/** How many of a message's last bytes list what its entry sets going. */
const OUTBOX_BYTES = 'Pawl-Outbox';
const refuseBlob = (): Promise<never> =>
  Promise.reject(new Error('No outbox of the trial is large enough for a blob.'));
const NO_BLOBS = { get: refuseBlob, put: refuseBlob, mark: refuseBlob };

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
    const { type, input, ...rest } = startOf(id);
    await this.manager.jetstream().publish(type.replace(':', '.'), JSON.stringify({ id, ...rest, ...input }));
  }

  async results(): Promise<Map<string, RunView>> {
    const runs = (await this.stored('PAWL_RESULTS')).map((message) => message.json<RunView>());
    return new Map(runs.map((run) => [run.id, run]));
  }

  async storedAt(): Promise<StoredAt> {
    // Of entries with one stamp, the first counts.
    const entries = (await this.stored(JOURNAL)).toReversed();
    const times = new Map(
      entries.map((message) => [`${idOf(message)} ${skimEntry(partsOf(message).entry).at}`, message.time]),
    );
    return (runId, stamp) => times.get(`${runId} ${stamp}`)?.getTime() ?? stamp;
  }

  async leftovers(): Promise<string[]> {
    const streams = await Promise.all(TRANSIENT.map((name) => this.stored(`PAWL_${name}`)));
    const messages = [...streams.flat(), ...(await this.timersLeft())];
    return [...messages.map(({ subject }) => subject), ...(await this.consumersBehind())];
  }

  close(): Promise<void> {
    return this.nats.close();
  }

  /** Acknowledging an entry deletes nothing, so only its consumer shows that it is still to be done. */
  private async consumersBehind(): Promise<string[]> {
    const behind: string[] = [];
    const names: string[] = [];
    for await (const { name, num_pending, num_ack_pending } of this.manager.consumers.list(JOURNAL)) {
      names.push(name);
      if (num_pending + num_ack_pending > 0)
        behind.push(`consumer ${name}: ${num_pending} entries waiting, ${num_ack_pending} unacknowledged`);
    }
    return names.includes('relay') ? behind : [...behind, 'consumer relay: missing'];
  }

  private async timersLeft(): Promise<StoredMsg[]> {
    const left: StoredMsg[] = [];
    for (const record of await this.stored('PAWL_TIMERS'))
      if (!(await this.wasArmedLate(record))) left.push(record);
    return left;
  }

  /** Relays reorder and repeat, so a timer may be armed after the entry that withdrew it. It then fires to no effect. */
  private async wasArmedLate({ subject, data, time }: StoredMsg): Promise<boolean> {
    if (decodeTimer(data) === undefined) return false;
    const key = subject.slice('pawl.timer.'.length);
    for (const message of await this.stored(JOURNAL, `pawl.journal.run.${key.split('.')[0] ?? ''}`)) {
      const { outbox } = partsOf(message);
      const dispatches =
        outbox.length > 0 && message.time <= time ? await decodeOutbox(NO_BLOBS, outbox) : [];
      if (dispatches.some((each) => each.kind === 'timer' && each.key === key && each.dueAt === undefined))
        return true;
    }
    return false;
  }

  private async stored(stream: string, subjects = '>'): Promise<StoredMsg[]> {
    const messages: StoredMsg[] = [];
    for (;;) {
      const next = { seq: (messages.at(-1)?.seq ?? 0) + 1, next_by_subj: subjects } as MsgRequest;
      const message = await this.manager.streams.getMessage(stream, next);
      if (!message) return messages;
      messages.push(message);
    }
  }
}

/** An entry is stored on `pawl.journal.<address>.<id>`. */
function idOf({ subject }: StoredMsg): string {
  return subject.slice(subject.lastIndexOf('.') + 1);
}

function partsOf({ data, header }: StoredMsg): { entry: Uint8Array; outbox: Uint8Array } {
  const end = data.length - Number(header.get(OUTBOX_BYTES));
  return { entry: data.subarray(0, end), outbox: data.subarray(end) };
}
