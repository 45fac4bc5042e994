import { dueAt } from '@pawl/kernel';
import { drive } from '../../kernel/src/run.fixture.ts';
import { checkGraph } from './graph/check.ts';
import { workflow } from './machine.ts';
import { setUpWorkflow } from './setup.ts';

const USAGE = { inputTokens: 7, outputTokens: 3 };

/** Starts a graph that knows the tool `shop:do` and the agent `worker`. Timers fire as time is passed. */
export function begin(graph, input = {}) {
  const checked = checkGraph(graph);
  if (!checked.ok) throw new Error(JSON.stringify(checked.issues));
  const { setup } = setUpWorkflow(graph, {
    input,
    hash: 'hash',
    agentRef: 'worker',
    capabilities: [{ name: 'shop:do', description: '', schema: {} }],
    modelOf: (ref) => (ref === 'worker' ? { provider: 'openai', model: 'm' } : undefined),
    ownerOf: () => undefined,
  });
  const driven = drive(workflow, { setup, start: { type: 'workflow:run', input } });
  const events = [...driven.started];
  let [now, signals] = [0, 0];

  const pending = (kind) => driven.run.pending.filter((effect) => effect.kind === kind);
  function pass(ms = 0) {
    const until = now + ms;
    for (
      let due;
      (due = driven.run.pending
        .filter((each) => dueAt(each) <= until)
        .sort((a, b) => dueAt(a) - dueAt(b))[0]);
    ) {
      now = Math.max(now, dueAt(due));
      events.push(...driven.send({ type: 'wake', effectId: due.id, attempt: due.attempt }, now));
    }
    now = until;
    return flow;
  }
  function send(each) {
    events.push(...driven.send(each, now));
    return pass();
  }
  const settle = (effect, outcome) =>
    send({ type: 'settle', effectId: effect.id, attempt: effect.attempt, outcome });

  const flow = {
    events,
    pending,
    pass,
    send,
    settle,
    answer: (value, effect = pending('tool')[0]) => settle(effect, { ok: true, value }),
    fail: (code, effect = pending('tool')[0]) =>
      settle(effect, { ok: false, error: { code, message: 'No.' } }),
    say: (text) =>
      settle(pending('model')[0], { ok: true, usage: USAGE, value: { text, calls: [], raw: {} } }),
    signal: (uri, value) => send({ type: 'signal', uri, value, signalId: `s${++signals}` }),
    /** The arguments of the calls that are under way. */
    tags: () => pending('tool').map(({ args }) => args.tag),
    question: () => workflow.modelCall(driven.run.state, pending('model')[0].id).request,
    get run() {
      return driven.run;
    },
    get output() {
      return driven.run.end?.data.output;
    },
    get result() {
      return flow.output?.result;
    },
  };
  return pass();
}
