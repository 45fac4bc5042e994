import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { CircuitBreaker } from './circuit-breaker.ts';

const [OWN, SPARE] = ['own', 'spare'].map((model) => ({ provider: 'openai', model }));
const CALL = { kind: 'model', id: 't1', ...OWN, models: [OWN, SPARE] };
const DOWN = { ok: false, error: { code: 'LLM_ERROR', reason: 'unavailable' }, retry: 'transient' };
const ANSWER = { ok: true };

/** Workers that start a few milliseconds apart, and hear each other's signals. */
function fleet() {
  let now = 1_800_000_000_000;
  const clock = { now: () => now, after: () => () => undefined };
  const topics = new EventEmitter();
  const store = {
    dispatch: async (signals) => signals.forEach(({ topic, body }) => topics.emit(topic, body)),
    listen: (topic, listener) => void topics.on(topic, listener),
  };
  return {
    pass: (ms) => (now += ms),
    join() {
      now += 7;
      const breaker = new CircuitBreaker({ store, clock });
      breaker.listen();
      /** Gives whether the call was made. */
      return async (outcome, account = {}) => {
        const setup = { spec: { ...OWN, ...account, fallbacks: [SPARE] }, tools: [] };
        const run = {
          start: { type: 'agent:run' },
          state: { setup, messages: [], prelude: [] },
          pending: [CALL],
        };
        let isMade = false;
        await breaker.guard(run, CALL, async () => ((isMade = true), outcome));
        return isMade;
      };
    },
  };
}

test("one worker's outage is every worker's, a newcomer's too, and no other account's", async () => {
  const { join } = fleet();
  const [first, second] = [join(), join()];
  await first(DOWN);
  expect([await second(DOWN), await join()(DOWN)]).toEqual([false, false]);
  expect(await second(ANSWER, { headers: { 'api-key': { secretRef: 'OTHER' } } })).toBe(true);
});

test('one worker probes, and its answer lets all go on', async () => {
  const { join, pass } = fleet();
  const workers = [join(), join(), join()];
  await workers[0](DOWN);
  pass(40_000);
  let answer;
  const probe = workers[1](new Promise((resolve) => (answer = resolve)));
  for (const ask of workers) expect(await ask(ANSWER)).toBe(false);
  answer(ANSWER);
  expect(await probe).toBe(true);
  for (const ask of workers) expect(await ask(ANSWER)).toBe(true);
});

test('another worker probes after one that has died', async () => {
  const { join, pass } = fleet();
  const [dying, other] = [join(), join()];
  await dying(DOWN);
  pass(40_000);
  void dying(new Promise(() => undefined));
  pass(40_000);
  expect(await other(ANSWER)).toBe(true);
});

test('an answer to a call from before the outage does not end it', async () => {
  const ask = fleet().join();
  let answer;
  const earlier = ask(new Promise((resolve) => (answer = resolve)));
  await ask(DOWN);
  answer(ANSWER);
  await earlier;
  expect(await ask(ANSWER)).toBe(false);
});

test('a fault that belongs to its request is no outage', async () => {
  const ask = fleet().join();
  await ask({ ...DOWN, retry: 'bounded' });
  expect(await ask(ANSWER)).toBe(true);
});
