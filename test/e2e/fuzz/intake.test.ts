import { CALLER_ID } from '@pawl/kernel';
import { decodeIntake, parseMessage, parseStart, Unreadable } from '@pawl/protocol';
import fc from 'fast-check';
import { expect } from 'vitest';
import { wire } from '../../../libs/protocol/src/wire.ts';
import {
  attempt,
  expectSameJson,
  expectStorable,
  fuzz,
  json,
  jsonText,
  mutated,
  objectOf,
  soup,
  spliced,
  text,
} from './fuzz.fixture.ts';

const bytes = (value) => Buffer.from(jsonText(value));
const decode = (subject, body, protobuf = false) =>
  decodeIntake({ subject, body, protobuf, stream: 'S', sequence: 7 });
const encode = ({ inputs, context, ...fields }) =>
  Buffer.from(
    wire.StartRequest.encode({
      ...fields,
      inputsJson: bytes(inputs),
      contextJson: context && bytes(context),
    }).finish(),
  );

const words = text.map((rest) => `a${rest}`);
const start = fc.record(
  {
    id: soup([...'aZ0_-'], 9).map((rest) => `r${rest}`),
    agentRef: words,
    prompt: words,
    conversationId: words,
    inputs: objectOf(json),
    context: objectOf(json),
  },
  { requiredKeys: ['agentRef', 'prompt', 'inputs'] },
);

fuzz('a start is the same request as JSON, from NestJS and as protobuf', { runs: 200 }, [start], (sent) => {
  const { inputs, id = 'S-7', agentRef, prompt, ...rest } = sent;
  const data = { ...inputs, ...rest, id: sent.id, agentRef, prompt };
  for (const { request } of [
    decode('agent.run', bytes(data)),
    decode('agent.run', bytes({ pattern: 'agent.run', data, id: 'other' })),
    decode('agent.run', encode(sent), true),
  ])
    expectSameJson(parseStart(request), {
      type: 'agent:run',
      id,
      input: { ...inputs, agentRef, prompt },
      ...rest,
    });
});

/** What the reducer makes of a message: a dead letter, a failed result, or a request that it can store. */
function outcomeOf(subject, body, protobuf?) {
  const { value: decoded } = attempt(() => decode(subject, body, protobuf), Unreadable);
  if (!decoded) return { outcome: 'dead letter' };
  for (const token of [decoded.id, decoded.reply.caller ?? 'none']) expect(token).toMatch(CALLER_ID);
  if (decoded.verb === 'cancel') return { outcome: 'accepted' };
  const parse = decoded.verb === 'start' ? parseStart : parseMessage;
  const { value: request } = attempt(() => parse(decoded.request), 'INVALID_INPUT');
  expectStorable(request);
  return { outcome: request ? 'accepted' : 'refused', request };
}

const outcomes = ['accepted', 'refused', 'dead letter'];
const MESSAGES = {
  'agent.run': { id: 'r', agentRef: 'a', prompt: 'Go.', sum: 1, context: { a: 1 }, conversationId: 'c' },
  'ai.generate.billing': { pattern: 'ai.generate.billing', data: { agentRef: 'a', prompt: 'Go.' } },
  'workflow.run': { workflowRef: 'w', board: { a: [1] }, maxSteps: 2, deadlineSeconds: 1 },
  'process.start': { processRef: 'p', processId: 'main', variables: { a: 1 } },
  'case.start': { caseRef: 'c', variables: { a: 1 } },
  'process.message': { id: 'm', name: 'paid', correlationKey: 7, variables: { a: 1 }, runId: 'r' },
  'agent.cancel': { id: 'r' },
};
const message = fc.oneof(
  ...Object.entries(MESSAGES).map(([subject, sample]) =>
    fc.tuple(
      fc.oneof(
        { weight: 9, arbitrary: fc.constant(subject) },
        spliced(fc.constant(subject), soup([...'.*> é'], 2)),
      ),
      fc.oneof(
        { weight: 3, arbitrary: mutated(sample).map(bytes) },
        spliced(fc.constant(bytes(sample)), fc.uint8Array({ maxLength: 3 })),
      ),
    ),
  ),
);

fuzz(
  'a damaged JSON message is storable, refused or a dead letter',
  { runs: 600, outcomes },
  [message],
  ([subject, body]) => outcomeOf(subject, body).outcome,
);

fuzz(
  'a damaged protobuf message is refused, a dead letter, or has only text that was sent',
  { runs: 500, outcomes },
  [
    fc.constantFrom('agent.run', 'agent.run', 'workflow.run', 'agent.cancel'),
    spliced(start.map(encode), fc.uint8Array({ maxLength: 4 })),
  ],
  (subject, body) => {
    const { outcome, request } = outcomeOf(subject, body, true);
    const strings = request ? [request.input.agentRef, request.input.prompt, request.conversationId] : [];
    expect(strings.filter((string) => string && !body.includes(string))).toEqual([]);
    return outcome;
  },
);
