import type { Job } from '@pawl/broker';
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
import { cancelSubject, messageSubject, startSubject, type Addressee } from './subjects.ts';
import { parseJson, readable, Unreadable, wire } from './wire.ts';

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
}

export type IntakeJob = Job & IntakeMessage;

/** It has a usable id, so it can be answered. A start's `request` has yet to be checked. */
export type IntakeRequest = Addressee & { readonly reply: Reply } & (
    | { readonly verb: 'start'; readonly request: JsonObject; readonly trace?: TraceContext }
    | { readonly verb: 'message'; readonly request: JsonObject }
    | { readonly verb: 'cancel' }
  );

/** Throws `Unreadable` for a message that nobody could be answered about. */
export function decodeIntake(message: IntakeMessage): IntakeRequest {
  const { verb, type, caller } = route(message.subject);
  const reply = { caller, protobuf: message.protobuf };
  const fields = message.protobuf ? fromProtobuf(verb, message.body) : fromJson(message);
  const { id: chosen, context, conversationId, ...input } = fields;

  const id = ifSet(chosen) ?? (verb === 'cancel' ? undefined : idBySequence(message));
  if (typeof id !== 'string' || !CALLER_ID.test(id)) {
    throw new Unreadable('The id must be a string of 1 to 128 letters, digits, "_" or "-".');
  }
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
  };
  return { verb, type, id, reply, request, trace: message.trace };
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
function fromJson({ subject, body }: IntakeMessage): JsonObject {
  const payload = jsonObject('the message', body);
  if (payload.pattern !== subject || !('data' in payload)) return payload;
  if (!isJsonObject(payload.data)) throw new Unreadable('The data of a NestJS message must be an object.');
  return payload.data;
}

function fromProtobuf(verb: IntakeRequest['verb'], body: Uint8Array): JsonObject {
  if (verb === 'message') throw new Unreadable('A message for a process must be JSON.');
  if (verb === 'cancel') return { id: readable('a CancelRequest', () => wire.CancelRequest.decode(body)).id };
  const start = readable('a StartRequest', () => wire.StartRequest.decode(body));
  return {
    ...(start.inputsJson?.length ? jsonObject('inputs_json', start.inputsJson) : {}),
    id: start.id,
    ...(start.agentRef && { agentRef: start.agentRef }),
    ...(start.prompt && { prompt: start.prompt }),
    context: start.contextJson?.length ? jsonObject('context_json', start.contextJson) : undefined,
    conversationId: start.conversationId,
  };
}

function jsonObject(what: string, bytes: Uint8Array): JsonObject {
  const value = readable(`${what} as JSON`, () => parseJson(bytes));
  if (!isJsonObject(value)) throw new Unreadable(`Expected ${what} to be a JSON object.`);
  return value;
}
