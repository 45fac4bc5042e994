import { least } from '@pawl/kernel';
import {
  durableOf,
  lettersAfter,
  pageOfLetters,
  RELAY_QUEUE,
  RETENTION_LOG,
  type Capacity,
  type Backlog,
  type MarkedBlobs,
  type Broker,
  type DeadLetters,
  type Dispatch,
  type BrokerJournal,
  type QueueName,
  type Queues,
} from '@pawl/ports';
import type { MeasureSeen } from '../audit/witness.ts';
import type { Link } from '../engine/link.ts';
import { INTAKE } from './callers.ts';
import { RELAY } from './journal-consumers.ts';
import { LinkedRelay } from './relay.ts';
import { LinkedSource, type KeyedJob } from './source.ts';
import type { Store } from './store.ts';

/** The broker as one process sees it. */
export function connectBroker(store: Store, link: Link): Broker {
  let open = true;
  const relay = new LinkedRelay(store, link);
  return {
    journal: journal(store, link, relay),
    relay,
    queues: queues(store, link),
    blobs: blobs(store, link),
    deadLetters: deadLetters(store, link),
    dispatch: (dispatches) => dispatch(store, link, dispatches),
    watchTimers: (signal) => store.timers.watch(link, signal),
    listen: (topic, hear) => store.listen({ topic, hear, process: link.process }),
    capacity: () => measure(store, link),
    opened: Promise.resolve(),
    isReady: () => open && link.isUp(),
    close: () => link.call('look up', 'flush', () => void (open = false)),
  };
}

async function measure({ space, witness }: Store, link: Link): Promise<Capacity> {
  const { process } = link;
  const seen: MeasureSeen = { from: process.now() };
  witness.measures.push(seen);
  const end = (): void => void (seen.until = process.now());
  const forget = process.onExit(end);
  try {
    const [level, capacity] = await link.call(
      'look up',
      'capacity',
      () => [space.level, space.capacity()] as const,
    );
    seen.sawLimit = level !== 'ample';
    return capacity;
  } finally {
    forget();
    end();
  }
}

/** Each travels by itself, so any of them may arrive, in any order, while the others do not. */
async function dispatch(store: Store, link: Link, dispatches: readonly Dispatch[]): Promise<void> {
  await Promise.all(
    dispatches.map((each) =>
      link.call(each.kind === 'reply' ? 'answer' : 'dispatch', describe(each), () => store.publish(each)),
    ),
  );
}

function describe(dispatch: Dispatch): string {
  if (dispatch.kind === 'signal') return `signal ${dispatch.topic}`;
  if (dispatch.kind === 'reply') return dispatch.subject;
  if (dispatch.kind === 'timer') return `${dispatch.dueAt ? 'timer' : 'withdrawal'} ${dispatch.key}`;
  return `${dispatch.kind} ${dispatch.queue} ${dispatch.key}`;
}

function journal(store: Store, link: Link, relay: LinkedRelay): BrokerJournal {
  const { witness, consumers } = store;
  const isJob = (sequence: number): boolean =>
    [...consumers.values()].some((consumer) => consumer.needs(sequence));
  return {
    read: (log, after, suffices) =>
      link.call('read', `${log} after ${after.position}`, () => {
        witness.reads.push({ tick: witness.tick(), process: link.process.name, log });
        return store.journal.read(log, after, suffices);
      }),
    async commit(log, after, bytes, dispatches) {
      const head = await link.call('append', `${log} after ${after.position}`, () => {
        if (log !== RETENTION_LOG) store.space.assertRoom();
        const appended = store.journal.append(log, after, bytes);
        if (!appended) return undefined;
        witness.appends.push({ tick: witness.tick(), at: link.process.now(), log, bytes });
        const mayBeJob = relay.hasMaintained && log.startsWith('run.') && after.position > 0;
        store.route(appended.sequence, durableOf(dispatches), mayBeJob);
        return appended;
      });
      for (const each of head ? dispatches : [])
        if (each.kind === 'signal') link.send('dispatch', describe(each), () => store.publish(each));
      return head;
    },
    follow: (cursor, limit) => link.call('follow', `${cursor}`, () => store.journal.follow(cursor, limit)),
    lookUp: (sequence) => link.call('follow', `look up ${sequence}`, () => store.journal.lookUp(sequence)),
    hasHandedOn: (sequence) =>
      link.call('look up', `relayed ${sequence}`, () => store.consumer(RELAY).hasPassed(sequence)),
    retire: (log, head, notice) =>
      link.call('sweep', `retire ${log}`, () => {
        store.assertRelayed(head.sequence);
        const retired = store.journal.append(log, head, notice, 0) !== undefined;
        if (retired) witness.retirements.push({ tick: witness.tick(), at: link.process.now(), log });
        return retired;
      }),
    async erase(log, signal) {
      const eraseOne = (): boolean => {
        const erased = store.journal.eraseOne(log);
        for (const consumer of consumers.values()) consumer.dropDeleted();
        return erased;
      };
      while (await link.call('sweep', `erase ${log}`, eraseOne)) signal.throwIfAborted();
    },
    async trim(log, sequence, blobMark, signal) {
      await link.call('look up', RELAY, () => store.assertRelayed(sequence));
      const trimOne = (): boolean => store.journal.trimOne(log, sequence, blobMark, isJob);
      while (await link.call('sweep', `trim ${log}`, trimOne)) signal.throwIfAborted();
    },
    forget: (sequence) => link.call('sweep', `forget ${sequence}`, () => void store.journal.delete(sequence)),
  };
}

function queues(store: Store, link: Link): Queues {
  return {
    source: (name) =>
      new LinkedSource<KeyedJob>(name, store.queue(name), link, ({ message: { key, body }, deliveries }) => ({
        key,
        body,
        deliveries,
      })),
    holds: (name, key) => link.call('look up', key, () => store.queue(name).messages.has(key)),
    backlogs: (expected) =>
      link.call('look up', 'backlogs', () => {
        const named = [...store.queues.keys(), ...store.consumers.keys()] as QueueName[];
        const busy = named.filter(
          (name) => ![INTAKE, RELAY].includes(name) && backlogOf(store, name).oldestAt !== undefined,
        );
        return new Map([...expected, ...busy].map((name) => [name, backlogOf(store, name)]));
      }),
    async *find(name, pattern) {
      const fits = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '[^.]+')}$`);
      yield* await link.call('look up', name, () =>
        [...store.queue(name).messages.values()].filter(({ key }) => fits.test(key)),
      );
    },
  };
}

/** A queue's jobs, together with the entries that stand for its direct jobs. */
function backlogOf(store: Store, name: QueueName): Backlog {
  if (name === RELAY_QUEUE) return store.consumer(RELAY).queue.backlog();
  const queued = store.queue(name).backlog();
  const direct = store.consumers.get(name)?.queue.backlog();
  if (!direct) return queued;
  return {
    waiting: queued.waiting + direct.waiting,
    inFlight: queued.inFlight + direct.inFlight,
    oldestAt: least(queued.oldestAt, direct.oldestAt),
  };
}

function blobs({ journal: stored, witness, space }: Store, link: Link): MarkedBlobs {
  return {
    put: (key, content) =>
      link.call('blob', 'put', () => {
        space.assertRoom();
        witness.blobs.set(key, content);
        stored.put(key, content);
      }),
    get: (key) =>
      link.call('blob', 'get', () => {
        const blob = stored.blobs.get(key);
        if (!blob) throw new Error(`There is no blob ${key}.`);
        return blob.content;
      }),
    mark: () => link.call('blob', 'mark', () => stored.puts),
  };
}

function deadLetters(store: Store, link: Link): DeadLetters {
  const { deadLetters: letters } = store;
  return {
    add: (letter) => link.call('dead letter', letter.reason, () => store.bury(letter)),
    get: (id) => link.call('dead letter', `get ${id}`, () => letters.get(id)),
    count: () => link.call('dead letter', 'count', () => letters.size),
    drop: (id) => link.call('dead letter', `drop ${id}`, () => letters.delete(id)),
    list: ({ cursor, limit }) =>
      link.call('dead letter', 'list', () => {
        const after = lettersAfter(cursor);
        return pageOfLetters(
          [...letters.values()].filter(({ id }) => Number(id) > after),
          limit,
        );
      }),
  };
}
