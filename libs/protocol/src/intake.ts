import {
  CALLER_ID,
  isJsonObject,
  RUN_TYPES,
  type Json,
  type JsonObject,
  type Reply,
  type RunType,
  type TraceContext,
} from '@pawl/kernel';
import type { Job } from '@pawl/ports';
import { promptOfStart } from './prompt.ts';
import { readSentJson } from './sent-json.ts';
import { cancelSubject, messageSubject, startSubject, type Addressee } from './subjects.ts';
import { readable, Unreadable, wire } from './wire.ts';

/** A message from a caller on NATS, as its stream holds it. */
export interface IntakeMessage {
  readonly subject: string;
  readonly body: Uint8Array;
  readonly protobuf: boolean;
  readonly trace?: TraceContext;
  readonly stream: string;
  readonly sequence: number;
  /** When the stream took it, in milliseconds since the epoch. */
  readonly at: number;
  /** Its `Nats-Msg-Id`. */
  readonly messageId?: string;
  /** For a dead letter that is replayed: the id that it had the first time. */
  readonly defaultId?: string;
}

/** The fields of a message. `flaw` names a value among them that cannot be kept. */
interface Fields {
  readonly fields: JsonObject;
  readonly flaw?: string;
}

export type IntakeJob = Job & IntakeMessage;

/** It has a usable id, so it can be answered. A start's `request` has yet to be checked, and one with a `flaw` is refused. */
export type IntakeRequest = Addressee & { readonly reply: Reply } & (
    | {
        readonly verb: 'start';
        readonly request: JsonObject;
        readonly trace?: TraceContext;
        readonly flaw?: string;
      }
    | { readonly verb: 'message'; readonly request: JsonObject }
    | { readonly verb: 'cancel' }
  );

/** Throws `Unreadable` for a message that nobody could be answered about. */
export function decodeIntake(message: IntakeMessage): IntakeRequest {
  const { verb, type, caller } = route(message.subject);
  const reply = { caller, protobuf: message.protobuf };
  const { fields, flaw } = message.protobuf ? fromProtobuf(verb, message.body) : fromJson(message);
  const { id: chosen, context, conversationId, whenBusy, priority, ...input } = fields;

  const id = ifSet(chosen) ?? (verb === 'cancel' ? undefined : (message.defaultId ?? idBySequence(message)));
  if (typeof id !== 'string' || !CALLER_ID.test(id)) {
    throw new Unreadable('The id must be a string of 1 to 128 letters, digits, "_" or "-".');
  }
  if (flaw !== undefined && verb !== 'start') throw new Unreadable(flaw);
  if (verb === 'cancel') return { verb, type, id, reply };
  if (verb === 'message') {
    const set = Object.entries(fields).filter(([, value]) => ifSet(value) !== undefined);
    return { verb, type, id, reply, request: { ...Object.fromEntries(set), id } };
  }
  const request = {
    type,
    id,
    input,
    context: context ?? undefined,
    conversationId: ifSet(conversationId),
    ...(ifSet(whenBusy) !== undefined && { whenBusy }),
    priority: ifSet(priority),
  };
  return { verb, type, id, reply, request, trace: message.trace, flaw };
}

/** The id of a start or a message that names none. Its caller can work it out from JetStream's acknowledgement. */
export function idBySequence({ stream, sequence }: Pick<IntakeMessage, 'stream' | 'sequence'>): string {
  return `${stream}-${sequence}`;
}

/** Many languages write null for a field that is not set, and Go writes an empty string. */
function ifSet(value: Json | undefined): Json | undefined {
  return value === null || value === '' ? undefined : value;
}

function route(subject: string): { verb: IntakeRequest['verb']; type: RunType; caller?: string } {
  const caller = subject.split('.')[2];
  if (caller !== undefined && !CALLER_ID.test(caller)) {
    throw new Unreadable('The caller\'s name in the subject must be 1 to 128 letters, digits, "_" or "-".');
  }
  if (subject === messageSubject(caller)) return { verb: 'message', type: 'process:start', caller };
  for (const type of RUN_TYPES) {
    if (subject === startSubject(type, caller)) return { verb: 'start', type, caller };
    if (subject === cancelSubject(type, caller)) return { verb: 'cancel', type, caller };
  }
  throw new Unreadable(`This release does not serve ${subject}.`);
}

/** A NestJS `ClientProxy` wraps its payload as `{ pattern, data }`, and `send` adds an id that is not the run's. */
function fromJson({ subject, body }: IntakeMessage): Fields {
  const { fields, flaw } = jsonObject('the message', body);
  if (fields.pattern !== subject || !('data' in fields)) return { fields, flaw };
  if (!isJsonObject(fields.data)) throw new Unreadable('The data of a NestJS message must be an object.');
  return { fields: fields.data, flaw };
}

function fromProtobuf(verb: IntakeRequest['verb'], body: Uint8Array): Fields {
  if (verb === 'message') throw new Unreadable('A message for a process must be JSON.');
  if (verb === 'cancel')
    return { fields: { id: readable('a CancelRequest', () => wire.CancelRequest.decode(body)).id } };
  const start = readable('a StartRequest', () => wire.StartRequest.decode(body));
  const inputs = start.inputsJson?.length ? jsonObject('inputs_json', start.inputsJson) : undefined;
  const context = start.contextJson?.length ? jsonObject('context_json', start.contextJson) : undefined;
  const prompt = promptOfStart(start);
  const fields = {
    ...inputs?.fields,
    id: start.id,
    ...(start.agentRef && { agentRef: start.agentRef }),
    ...(prompt && { prompt }),
    context: context?.fields,
    conversationId: start.conversationId,
    whenBusy: start.whenBusy,
    priority: start.priority,
  };
  return { fields, flaw: inputs?.flaw ?? context?.flaw };
}

function jsonObject(what: string, bytes: Uint8Array): Fields {
  const { value, flaw } = readable(`${what} as JSON`, () => readSentJson(bytes));
  if (!isJsonObject(value)) throw new Unreadable(`Expected ${what} to be a JSON object.`);
  return { fields: value, flaw: flaw && `In ${what}, ${flaw}` };
}
