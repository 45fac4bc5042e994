import { EventEmitter } from 'node:events';
import { ManualClock } from '@pawl/ports';
import { expect, onTestFinished, test } from 'vitest';
import { followDrafts } from './drafts.ts';
import { LiveText } from './live-text.ts';

function setUp() {
  const topics = new EventEmitter();
  const clock = new ManualClock(0);
  const network = { loses: false, sent: [] };
  const store = {
    async dispatch(signals) {
      network.sent.push(...signals.map(({ topic }) => topic));
      if (!network.loses) for (const { topic, body } of signals) topics.emit(topic, body);
    },
    listen(topic, listener) {
      topics.on(topic, listener);
      return () => topics.off(topic, listener);
    },
  };
  const batch = () => clock.jumpTo(clock.now() + 100);
  const done = new AbortController();
  onTestFinished(() => done.abort());
  return {
    topics,
    network,
    batch,
    done,
    worker(attempt = 1) {
      const live = new LiveText({ store, clock }, {}, { runId: 'r1', effectId: 'e', attempt });
      return Object.assign(live, { write: (text) => (live.add(text), batch()) });
    },
    reader() {
      const texts = [];
      void (async () => {
        for await (const { text } of followDrafts(store, 'r1', done.signal)) texts.push(text);
      })();
      return () => texts.at(-1);
    },
  };
}

test('readers that join late get the text from its beginning, in one repeat that others do not hear', async () => {
  const { worker, reader, batch, network } = setUp();
  worker().write('On Fri');
  const readers = [reader(), reader()];
  batch();
  await expect.poll(() => readers.map((latest) => latest())).toEqual(['On Fri', 'On Fri']);
  expect(network.sent.filter((topic) => topic !== 'text-wanted.r1')).toEqual(['text.r1', 'text-repeated.r1']);
});

test('a lost piece leaves no gap, and is made up for', async () => {
  const { worker, reader, batch, network } = setUp();
  const [live, latest] = [worker(), reader()];
  live.write('On ');
  network.loses = true;
  live.write('Fri');
  network.loses = false;
  live.write('day.');
  await expect.poll(latest).toBe('On ');
  batch();
  await expect.poll(latest).toBe('On Friday.');
});

test.each([1, 2])('a worker that begins again as attempt %i replaces the draft', async (attempt) => {
  const { worker, reader } = setUp();
  const latest = reader();
  worker().write('On Friday');
  worker(attempt).write('Never');
  await expect.poll(latest).toBe('Never');
});

test('nothing listens once the call and its readers have ended', async () => {
  const { worker, reader, topics, done } = setUp();
  const live = worker();
  reader();
  live.write('On Friday.');
  live.flush();
  done.abort();
  await expect.poll(() => topics.eventNames()).toEqual([]);
});
