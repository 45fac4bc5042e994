import { eventSubject, jsonBytes, resultSubject, type Callers, type IntakeMessage } from '@pawl/protocol';
import type { Link } from '../engine/link.ts';
import type { Message } from './queue.ts';
import { LinkedSource } from './source.ts';
import type { Store } from './store.ts';

export const INTAKE = 'intake';
const REPLY = { kind: 'reply', contentType: 'application/json' } as const;

/** The public subjects as one process sees them. */
export function connectCallers(store: Store, link: Link): Callers {
  const { witness, answered } = store;
  const intake = store.queue(INTAKE);

  return {
    intake: new LinkedSource(INTAKE, intake, link, ({ message, deliveries }) => ({
      ...intakeMessage(message),
      deliveries,
    })),
    async *before({ sequence }, after = 0) {
      for (let seen = after; ;) {
        const next = await link.call('look up', `${INTAKE} after ${seen}`, () =>
          [...intake.messages.values()].find((message) => message.sequence > seen),
        );
        if (!next || next.sequence >= sequence) return;
        yield intakeMessage(next);
        seen = next.sequence;
      }
    },
    claimMessageId: ({ sequence }) => Promise.resolve(sequence),
    resend: () => Promise.reject(new Error('No simulated operator replays a dead letter.')),
    backlog: () => link.call('look up', INTAKE, () => intake.backlog()),
    tell: () => undefined,
    announce: ({ id, type }) => link.call('answer', `${id} ${type}`, () => undefined),
    eventReply: (to) => ({ ...REPLY, subject: eventSubject(to), body: new Uint8Array(), keep: false }),
    resultReply: (to, run) =>
      Promise.resolve({ ...REPLY, subject: resultSubject(to), body: jsonBytes(run), keep: true }),
    hasAnswered: (to) => link.call('look up', `answer ${to.id}`, () => answered.has(resultSubject(to))),
    refuse: (to, failed, { taken }) =>
      link.call('answer', `${to.id} refused`, () => {
        store.space.assertRoom();
        if (!taken) answered.delete(resultSubject(to));
        witness.answers.push({ tick: witness.tick(), run: failed, refusal: true });
      }),
    forget: (to) =>
      link.call('sweep', `forget the result of ${to.id}`, () => {
        answered.delete(resultSubject(to));
        witness.forgotten.add(resultSubject(to));
      }),
    keepResultsFor: () => link.call('sweep', 'set the age limit of results', () => undefined),
  };
}

function intakeMessage({ subject = '', body, sequence }: Message): IntakeMessage {
  return { subject, body, protobuf: false, stream: INTAKE, sequence, at: 0 };
}
