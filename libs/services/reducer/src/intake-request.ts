import { decodeIntake, type IntakeMessage, type IntakeRequest } from '@pawl/protocol';

/** Held weakly, because what bounds the messages that wait for a slot is their size before they are parsed. */
const decoded = new WeakMap<IntakeMessage, WeakRef<IntakeRequest>>();

/** As `decodeIntake`, but a message is decoded again only if the garbage collector has taken its request. */
export function requestIn(message: IntakeMessage): IntakeRequest {
  const known = decoded.get(message)?.deref();
  if (known) return known;
  const request = decodeIntake(message);
  decoded.set(message, new WeakRef(request));
  return request;
}
