import type { CallerEnvelope } from '@pawl/ports';
import { decodeIntake, idBySequence, Unreadable, type IntakeMessage } from '@pawl/protocol';

/**
 * What the dead letter of a caller's message keeps, so that a replay has the id which the message had.
 * `originalId` gives the id of the message that this one repeats, or else its own.
 */
export async function envelopeOf(
  message: IntakeMessage,
  originalId: (id: string) => Promise<string>,
): Promise<CallerEnvelope> {
  const { protobuf } = message;
  try {
    return { protobuf, defaultId: await originalId(decodeIntake(message).id) };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { protobuf, defaultId: idBySequence(message) };
  }
}
