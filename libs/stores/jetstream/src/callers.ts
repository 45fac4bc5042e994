import { Match, nanos, type MsgHdrs } from '@nats-io/transport-node';
import { readTraceContext, type RunView, type TaskEvent } from '@pawl/kernel';
import type { Backlog, Blobs, CallerEnvelope, Deletion, Reply, Source } from '@pawl/ports';
import {
  blobKey,
  DEFAULT_ID_HEADER,
  encodeEvent,
  encodeResult,
  eventSubject,
  jsonBytes,
  PROTOBUF,
  REFUSED_HEADER,
  RESULTS_STREAM,
  resultSubject,
  taskEventSubject,
  type Addressee,
  type Callers,
  type IntakeJob,
  type IntakeMessage,
  type RunEvent,
} from '@pawl/protocol';
import { intakeBacklog } from './backlogs.ts';
import type { Connection } from './connection.ts';
import { ensureConsumer } from './consumers.ts';
import { claimMessageId } from './message-ids.ts';
import { removeKey } from './remove.ts';
import { contentHeaders, keepResult, publishReply } from './replies.ts';
import { ConsumerSource } from './source.ts';
import { isStray } from './strays.ts';
import { INTAKE } from './streams.ts';
import { walk } from './walk.ts';

/** What a default server takes, less room for headers. */
const LARGEST_BODY_BYTES = 1023 * 1024;
const MESSAGE_ID = 'Nats-Msg-Id';

/** The public subjects. */
export class JetStreamCallers implements Callers {
  readonly intake: Source<IntakeJob>;

  constructor(
    private readonly connection: Connection,
    private readonly blobs: Blobs,
    leaseSeconds: number,
  ) {
    this.intake = new ConsumerSource(connection, {
      name: 'intake',
      stream: INTAKE,
      durable: 'reducer',
      leaseSeconds,
      async prepare({ manager }) {
        await ensureConsumer(manager, INTAKE, 'reducer', leaseSeconds, () => ({}));
        return true;
      },
      jobOf({ subject, data, headers: sent }, { deliveries, sequence, at }) {
        if (isStray({ data })) return undefined;
        return { ...intakeMessage({ subject, data, seq: sequence, time: new Date(at) }, sent), deliveries };
      },
    });
  }

  async *before({ sequence }: Pick<IntakeMessage, 'sequence'>, after = 0): AsyncGenerator<IntakeMessage> {
    for await (const message of walk(this.connection, INTAKE, after)) {
      if (message.seq >= sequence) return;
      if (!isStray(message)) yield intakeMessage(message, message.header);
    }
  }

  claimMessageId(message: IntakeMessage): Promise<number> {
    return this.connection.use((session) => claimMessageId(session, message));
  }

  async resend(subject: string, body: Uint8Array, { protobuf, defaultId }: CallerEnvelope): Promise<void> {
    const headers = headersFor({ reply: { protobuf } });
    headers.set(DEFAULT_ID_HEADER, defaultId);
    await this.connection.use(({ js }) => js.publish(subject, body, { headers }));
  }

  backlog(): Promise<Backlog> {
    return this.connection.use(({ manager }) => intakeBacklog(manager));
  }

  tell(to: Addressee, event: RunEvent): void {
    if (this.connection.isReady())
      void publishReply(this.connection.established(), this.eventReply(to, event));
  }

  eventReply(to: Addressee, event: RunEvent): Reply {
    const whole = encodeEvent(event, to.reply);
    const body =
      whole.length > LARGEST_BODY_BYTES ? encodeEvent({ ...event, data: undefined }, to.reply) : whole;
    return { kind: 'reply', subject: eventSubject(to), contentType: contentTypeFor(to), body, keep: false };
  }

  announce(event: TaskEvent): Promise<void> {
    return this.connection.use(({ nats }) => {
      nats.publish(taskEventSubject(event), jsonBytes(event), { headers: headersFor({}) });
      return nats.flush();
    });
  }

  async resultReply(to: Addressee, run: RunView): Promise<Reply> {
    const whole = encodeResult(run, to.reply);
    const body = whole.length > LARGEST_BODY_BYTES ? await this.byReference(to, run) : whole;
    return { kind: 'reply', subject: resultSubject(to), contentType: contentTypeFor(to), body, keep: true };
  }

  hasAnswered(to: Addressee): Promise<boolean> {
    return this.connection.use(async ({ manager }) => {
      const kept = await manager.streams.getMessage(RESULTS_STREAM, { last_by_subj: resultSubject(to) });
      return kept !== null && !isStray(kept) && !kept.header.has(REFUSED_HEADER);
    });
  }

  refuse(to: Addressee, failed: RunView, start: { sequence: number; taken: boolean }): Promise<void> {
    const options = { headers: headersFor(to) };
    options.headers.set(REFUSED_HEADER, String(start.sequence));
    const body = encodeResult(failed, to.reply);
    return this.connection.use(async (session) => {
      if (!start.taken) return keepResult(session, resultSubject(to), body, options.headers);
      const { nats } = session;
      // Subscribers get it, and the stream turns it down, so the result of the run that has the id is kept.
      options.headers.set('Nats-Expected-Stream', 'none');
      nats.publish(resultSubject(to), body, options);
      await nats.flush();
    });
  }

  forget(to: Addressee, deletion?: Deletion): Promise<void> {
    return this.connection.use(({ manager }) =>
      removeKey(manager, RESULTS_STREAM, resultSubject(to), deletion),
    );
  }

  keepResultsFor(ms: number): Promise<void> {
    return this.connection.use(async ({ manager: { streams } }) => {
      const age = nanos(Math.ceil(ms));
      const { config } = await streams.info(RESULTS_STREAM);
      if (config.max_age === age) return;
      // The server refuses a duplicate window that is longer than the age.
      await streams.update(RESULTS_STREAM, {
        max_age: age,
        duplicate_window: Math.min(age, config.duplicate_window),
      });
    });
  }

  private async byReference(to: Addressee, { output, ...run }: RunView): Promise<Uint8Array> {
    const content = jsonBytes(output ?? null);
    const outputRef = blobKey(run.id, content);
    await this.blobs.put(outputRef, content);
    return encodeResult({ ...run, outputRef }, to.reply);
  }
}

function intakeMessage(
  { subject, data, seq, time }: { subject: string; data: Uint8Array; seq: number; time: Date },
  sent: MsgHdrs | undefined,
): IntakeMessage {
  const protobuf = sent?.get('Content-Type', Match.IgnoreCase).toLowerCase().startsWith(PROTOBUF) ?? false;
  const trace =
    sent &&
    readTraceContext({
      traceparent: sent.get('traceparent', Match.IgnoreCase),
      tracestate: sent.get('tracestate', Match.IgnoreCase),
    });
  const messageId = sent?.has(MESSAGE_ID) ? sent.get(MESSAGE_ID) : '';
  return {
    subject,
    body: data,
    protobuf,
    trace,
    stream: INTAKE,
    sequence: seq,
    at: time.getTime(),
    ...(messageId && { messageId }),
    ...(sent?.has(DEFAULT_ID_HEADER) && { defaultId: sent.get(DEFAULT_ID_HEADER) }),
  };
}

function contentTypeFor({ reply }: Pick<Addressee, 'reply'>): string {
  return reply?.protobuf ? PROTOBUF : 'application/json';
}

function headersFor(to: Pick<Addressee, 'reply'>): MsgHdrs {
  return contentHeaders(contentTypeFor(to));
}
