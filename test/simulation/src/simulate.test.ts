import { describe, expect, test } from 'vitest';
import { Batch, describeFailure } from './batch.ts';
import { NOTHING_REMAINS } from './erasure/audit.ts';
import { BLOWS } from './mesh/storm.ts';
import { ERASURES_EVERY, PAYMENTS_EVERY, simulate } from './simulate.ts';
import { DERIVED } from './store/streams.ts';

const QUICK_BATCH = 150;
const MOST_SEEDS = 2000;
const PATIENTLY = { timeout: 600_000 };

const WINDOWS = ['receive', 'append', 'dispatch', 'answer', 'acknowledge'];
const TO_REACH = [
  ...WINDOWS.flatMap((step) =>
    ['crash', 'pause', 'failure'].flatMap((fault) => [`${fault} before ${step}`, `${fault} after ${step}`]),
  ),
  ...Object.keys(BLOWS),
  ...DERIVED.map((stream) => `lost ${stream} stream`),
  ...['entry that is a job', 'timer that was armed after its withdrawal'],
  ...['duplicated delivery', 'reordered delivery', 'lost signal', 'straggling append', 'slow dispatch'],
  ...['approval before a call', 'approval after a call', 'child run', 'continued conversation'],
  ...['unknown outcome approved', 'unknown outcome replied', 'unknown outcome rejected'],
  ...['call paused', 'call resumed', 'descendant started', 'run of high priority', 'run of low priority'],
  ...['request that a full store refused', 'start that waited in the intake for room'],
  ...['runId', 'conversationId', 'context'].map((subject) => `erasure by ${subject}`),
  ...['live run', 'paused run', 'run that had ended', 'child', 'fork'].map((kind) => `erased ${kind}`),
  'run that erasures spared',
  ...[
    'call rerouted',
    'quick retry',
    'retry by an operator',
    'run cancelled',
    'run forked',
    'large value',
    'expiry',
  ],
  ...[
    'run of type workflow:run',
    'run of type process:start',
    'run of type case:start',
    'request answered',
    'signal received',
    'snapshot',
  ],
  ...['call', 'graph', 'task', 'stage', 'process', 'case'].map(
    (route) => `gated payment by way of a ${route}`,
  ),
  ...['workflow:run', 'process:start', 'case:start'].map((type) => `reviewed payment of type ${type}`),
  ...['signal', 'message', 'command', 'approval'].map((trick) => `hostile ${trick}`),
  ...["payment under an ancestor's gate", "payment under a later version's gate", 'edited payment'],
  ...[
    'payment that was tried again',
    'payment that was reviewed afterwards',
    'payment earlier in a conversation',
  ],
];

test('a quick batch meets a fault in every window, and breaks no invariant', PATIENTLY, async () => {
  const batch = new Batch();
  const unreached = () => TO_REACH.filter((what) => !batch.reached[what]);
  while (batch.seeds < QUICK_BATCH || (unreached().length > 0 && batch.seeds < MOST_SEEDS))
    batch.add(await simulate(batch.seeds + 1));

  expect(batch.failures.map(describeFailure)).toEqual([]);
  expect(unreached()).toEqual([]);
});

test('a seed gives the same trace every time, and another seed gives another', async () => {
  const traces = [];
  for (const seed of [1, 2, 3, 4, 5, 1, 2, 3, 4, 5]) {
    const lines = [];
    await simulate(seed, { print: (line) => lines.push(line) });
    traces.push(lines.join('\n'));
  }
  expect(traces.slice(5)).toEqual(traces.slice(0, 5));
  expect(new Set(traces).size).toBe(5);
});

const OWN_APPROVAL = 'each execution of a gated call has its own approval of its arguments';

/** Each bug is planted in the ports of every process, so the services' own code has no part in it. */
const BUGS = {
  'a relay that acknowledges before it dispatches': {
    breaks: 'all comes to rest',
    plant({ broker: { relay } }) {
      const pull = relay.source.pull.bind(relay.source);
      relay.source.pull = async function* (max, signal) {
        for await (const lease of pull(max, signal)) {
          lease.ack();
          yield lease;
        }
      };
    },
  },
  'a worker that skips its check, and trusts the run as it last saw it': {
    breaks: 'no call starts after its result',
    plant({ reducer, runs }) {
      const [hasQueuedResult, load] = [reducer.hasQueuedResult.bind(reducer), runs.load.bind(runs)];
      const checking = new Map();
      reducer.hasQueuedResult = (attempt) =>
        hasQueuedResult(attempt).finally(() => checking.set(attempt.runId, attempt));
      runs.load = async (id) => {
        const { effectId, attempt } = checking.get(id) ?? {};
        checking.delete(id);
        const isWaiting = (call) => call.id === effectId && call.attempt === attempt;
        return runs.peek(id)?.pending.some(isWaiting) ? runs.peek(id) : load(id);
      };
    },
  },
  'a worker that overlooks the pauses': {
    breaks: 'no paused call begins',
    plant({ pauses }) {
      pauses.inForce = async () => new Map();
    },
  },
  'overlooking a lost stream': {
    breaks: 'all comes to rest',
    plant({ broker: { relay } }) {
      const maintain = relay.maintain.bind(relay);
      relay.maintain = async () => (await maintain())?.markRecovered();
    },
  },
  'dispatching before the append': {
    breaks: 'an effect is recorded before it is dispatched',
    plant({ broker }) {
      const { commit } = broker.journal;
      broker.journal.commit = async (log, after, entry, dispatches) => {
        await broker.dispatch(dispatches);
        return commit(log, after, entry, dispatches);
      };
    },
  },
  'overlooking a result that waits in the queue': {
    breaks: 'no call starts after its result',
    plant({ broker }) {
      broker.queues.holds = async () => false;
    },
  },
  'taking a lost race for a won append': {
    breaks: 'a decision is recorded as it was made',
    plant({ broker }) {
      const { commit, read } = broker.journal;
      broker.journal.commit = async (log, after, ...rest) =>
        (await commit(log, after, ...rest)) ?? (await read(log, after)).head;
    },
  },
  'expiring a run without its kept result': {
    breaks: 'nothing outlasts the retention',
    plant({ callers }) {
      callers.forget = async () => {};
    },
  },
  'taking a nearly full store for an empty one': {
    breaks: 'no run enters a store that is known to be full',
    plant({ broker }) {
      const { capacity } = broker;
      broker.capacity = async () => ({ ...(await capacity()), limits: [] });
    },
  },
  'an erasure that overlooks forks': {
    breaks: NOTHING_REMAINS,
    plant({ index }) {
      const { checked } = index;
      index.checked = (check) => {
        const lists = checked(check);
        return {
          ...lists,
          runs: async (query) => (query.fork ? { items: [], next: null } : lists.runs(query)),
        };
      };
    },
  },
  "starting a child without its ancestors' gates": {
    breaks: OWN_APPROVAL,
    plant({ values }) {
      const encode = values.encode.bind(values);
      values.encode = (owner, value, ...rest) =>
        encode(owner, value?.parent ? { ...value, parent: { ...value.parent, gates: [] } } : value, ...rest);
    },
  },
  'paying a cent more than was approved': {
    breaks: OWN_APPROVAL,
    plant({ values }) {
      const encode = values.encode.bind(values);
      values.encode = (owner, value, ...rest) =>
        encode(
          owner,
          value?.ref && value.amount ? { ...value, amount: value.amount + 0.01 } : value,
          ...rest,
        );
    },
  },
  'retrying an approved call that threw': {
    breaks: OWN_APPROVAL,
    plant({ reducer }) {
      const report = reducer.report.bind(reducer);
      reducer.report = (attempt, outcome) =>
        report(attempt, outcome.ok ? outcome : { ...outcome, safeToRepeat: true });
    },
  },
};

describe.each(Object.entries(BUGS))('the planted bug of %s', (_, { breaks, plant }) => {
  test('is found, by a seed that finds it again and passes without it', PATIENTLY, async () => {
    const isFound = (result) => result?.violations.some(({ invariant }) => invariant === breaks);
    const stride = { [OWN_APPROVAL]: PAYMENTS_EVERY, [NOTHING_REMAINS]: ERASURES_EVERY }[breaks] ?? 1;
    let result;
    // A bug may also leave a journal that the audit cannot fold.
    for (let seed = stride; seed <= MOST_SEEDS && !isFound(result); seed += stride)
      result = await simulate(seed, { tamper: plant }).catch(() => undefined);

    expect(isFound(result)).toBe(true);
    expect(await simulate(result.seed, { tamper: plant })).toEqual(result);
    expect((await simulate(result.seed)).violations).toEqual([]);
  });
});
