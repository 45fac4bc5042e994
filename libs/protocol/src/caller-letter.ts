import { CALLER_ID, RUN_TYPES } from '@pawl/kernel';
import type { CallerEnvelope, StoredDeadLetter } from '@pawl/ports';
import { decodeIntake } from './intake.ts';
import { readSentJson } from './sent-json.ts';
import { cancelSubject, messageSubject, startSubject } from './subjects.ts';
import { Unreadable } from './wire.ts';

/** On a caller's message that is sent again: the id that it had the first time, in case its body names none. */
export const DEFAULT_ID_HEADER = 'Pawl-Default-Id';

const READ_AS_JSON = /^(Cannot read the message as JSON|Expected the message to be)/;
const READ_AS_PROTOBUF = /^(Cannot read a (Start|Cancel)Request|A message for a process must be JSON)/;
const NOBODY_WAITED = 'No run that this caller may reach waits';

/** Whether callers send starts, cancels or messages on this subject. */
export function isCallerSubject(subject: string): boolean {
  const caller = subject.split('.')[2];
  if (caller !== undefined && !CALLER_ID.test(caller)) return false;
  const ofRuns = RUN_TYPES.flatMap((type) => [startSubject(type, caller), cancelSubject(type, caller)]);
  return [messageSubject(caller), ...ofRuns].includes(subject);
}

/**
 * The envelope of a caller's letter that was stored without one, as release 0.1.0 stored them all. Gives nothing for
 * a letter that names no id and may have taken effect, since nothing would recognise it the second time.
 */
export function inferEnvelope({
  id,
  at,
  source,
  reason,
  body,
}: StoredDeadLetter): CallerEnvelope | undefined {
  const protobuf = READ_AS_PROTOBUF.test(reason) || !(READ_AS_JSON.test(reason) || isJson(body));
  const envelope = { protobuf, defaultId: `dead-letter-${id}-${at}` };
  try {
    const request = decodeIntake({ subject: source, body, stream: '', sequence: 0, at, ...envelope });
    return request.id !== envelope.defaultId || reason.startsWith(NOBODY_WAITED) ? envelope : undefined;
  } catch (error) {
    if (error instanceof Unreadable) return envelope;
    throw error;
  }
}

function isJson(body: Uint8Array): boolean {
  try {
    readSentJson(body);
    return true;
  } catch {
    return false;
  }
}
