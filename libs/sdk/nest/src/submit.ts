import { randomUUID } from 'node:crypto';
import { jetstream } from '@nats-io/jetstream';
import { errors, type NatsConnection } from '@nats-io/transport-node';
import { CALLER_ID, isJsonObject, messageOf, PawlError, RUN_TYPES, stringifyExactJson } from '@pawl/kernel';
import { cancelSubject, startSubject, type Addressee } from '@pawl/protocol';

export interface Submission {
  readonly verb: 'start' | 'cancel';
  readonly subject: string;
  readonly body: string;
  readonly to: Addressee;
}

/** Works out a message's subject, and gives a start the id that makes it safe to send again. */
export function addressed(pattern: unknown, data: unknown, caller: string | undefined): Submission {
  const type = RUN_TYPES.find((each) => pattern === startSubject(each) || pattern === cancelSubject(each));
  if (!type) {
    const known = RUN_TYPES.flatMap((each) => [startSubject(each), cancelSubject(each)]);
    throw new PawlError('INVALID_INPUT', `The pattern must be one of ${known.join(', ')}.`);
  }
  if (!isJsonObject(data)) throw new PawlError('INVALID_INPUT', 'The data must be an object.');

  const verb = pattern === startSubject(type) ? 'start' : 'cancel';
  const id = token('id', data.id ?? (verb === 'start' ? randomUUID() : undefined));
  if (caller !== undefined) token('caller', caller);
  return {
    verb,
    subject: (verb === 'start' ? startSubject : cancelSubject)(type, caller),
    body: stringifyExactJson({ ...data, id }),
    to: { type, id, reply: { caller } },
  };
}

/** Resolves with the message's sequence once JetStream has stored it. */
export async function submit(nats: NatsConnection, { subject, body }: Submission): Promise<number> {
  try {
    return (await jetstream(nats).publish(subject, body)).seq;
  } catch (error) {
    if (error instanceof errors.InvalidArgumentError) {
      throw new PawlError(
        'INVALID_INPUT',
        `NATS cannot carry this message (${error.message}). Send a large start over HTTP.`,
      );
    }
    const message = `No stream accepted ${subject} (${messageOf(error)}). Has a Pawl service connected to this NATS server?`;
    throw new PawlError('UNAVAILABLE', message, { cause: error });
  }
}

function token(name: string, value: unknown): string {
  if (typeof value === 'string' && CALLER_ID.test(value)) return value;
  throw new PawlError('INVALID_INPUT', `${name} must be 1 to 128 letters, digits, "_" or "-".`);
}
