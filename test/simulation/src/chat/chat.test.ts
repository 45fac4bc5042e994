import { describe, expect, test } from 'vitest';
import { Batch, describeFailure } from '../batch.ts';
import { seedsFrom, simulate } from '../simulate.ts';

const SEEDS = seedsFrom(1, 150, 'chats');
const PATIENTLY = { timeout: 600_000 };

const TO_REACH = [
  ...['queue', 'join', 'interrupt', 'skip'].flatMap((whenBusy) =>
    ['http', 'nats'].flatMap((door) =>
      ['ran', 'was taken'].map((how) => `${whenBusy} over ${door} that ${how}`),
    ),
  ),
  ...['an agent', 'a sub-agent'].flatMap((who) => [`message that answered ${who}`, `interruption of ${who}`]),
  ...['contextTokens', 'refusal'].flatMap((cause) => [`compaction after ${cause}`, `summary after ${cause}`]),
  ...['merged run that is completed', 'merged run that is cancelled', 'repeat of a merged start'],
  ...['reply that was confirmed', 'reply that was refused', 'answer that was sent early'],
  ...['call known after a summary', 'call known after its sub-agent ended'],
  ...['message as a run ends', 'call that finished after an interruption', 'chat that went on after a no'],
  ...['run.interrupted', 'run.merged', 'task.opened'].map((event) => `chat forked at ${event}`),
];

test('chats reach every feature of a conversation, and break no invariant', PATIENTLY, async () => {
  const batch = new Batch();
  const unreached = () => TO_REACH.filter((what) => !batch.reached[what]);
  for (const seed of SEEDS) if (unreached().length > 0) batch.add(await simulate(seed));

  expect(batch.failures.map(describeFailure)).toEqual([]);
  expect(unreached()).toEqual([]);
});

/** Has each process change the inputs that it applies to runs. */
const changing =
  (change) =>
  ({ runs }) => {
    const apply = runs.apply.bind(runs);
    runs.apply = (id, input, options) => apply(id, change(input) ?? input, options);
  };

const BUGS = {
  'dropping a message that joins': {
    breaks: 'no message is lost',
    plant: changing((input) => (input.whenBusy === 'join' ? { ...input, whenBusy: 'skip' } : undefined)),
  },
  'an interruption that cancels outright': {
    breaks: 'an interrupted run begins no call, and finishes those in flight',
    plant: changing(({ type }) => (type === 'interrupt' ? { type: 'cancel' } : undefined)),
  },
  'a compaction that forgets the calls': {
    breaks: 'a request knows every call that took effect',
    plant({ reducer }) {
      const report = reducer.report.bind(reducer);
      const forget = (_, value) => (value?.digest ? { ...value, text: value.digest.summary } : value);
      reducer.report = (attempt, outcome, ...rest) =>
        report(attempt, JSON.parse(JSON.stringify(outcome), forget), ...rest);
    },
  },
};

describe.each(Object.entries(BUGS))('the planted bug of %s', (_, { breaks, plant }) => {
  test('is found, by a seed that passes without it', PATIENTLY, async () => {
    const isFound = ({ violations }) => violations.some(({ invariant }) => invariant === breaks);
    let result;
    for (const seed of SEEDS) if (isFound((result = await simulate(seed, { tamper: plant })))) break;

    expect(isFound(result)).toBe(true);
    expect((await simulate(result.seed)).violations).toEqual([]);
  });
});
