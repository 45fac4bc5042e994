import { clocked, drive } from '../../../kernel/src/run.fixture.ts';
import { checkGraph } from './graph/check.ts';
import { workflow } from './machine.ts';
import { setUpWorkflow } from './setup.ts';

const USAGE = { inputTokens: 7, outputTokens: 3 };

/** Starts a graph that knows the tool `shop:do` and the agent `worker`. Timers fire as time is passed. */
export function begin(graph, input = {}, { caps, start } = {}) {
  const checked = checkGraph(graph);
  if (!checked.ok) throw new Error(JSON.stringify(checked.issues));
  const { setup } = setUpWorkflow(graph, {
    input,
    hash: 'hash',
    agentRef: 'worker',
    capabilities: [{ name: 'shop:do', description: '', schema: {} }],
    modelOf: (ref) => (ref === 'worker' ? { provider: 'openai', model: 'm' } : undefined),
    capsOf: () => caps,
    ownerOf: () => undefined,
  });
  const driven = drive(workflow, { setup, start: { type: 'workflow:run', input, ...start } });
  const clock = clocked(driven);
  let signals = 0;

  const pending = (kind) => driven.run.pending.filter((effect) => effect.kind === kind);
  function pass(ms?) {
    clock.pass(ms);
    return flow;
  }
  function send(each) {
    clock.send(each);
    return flow;
  }
  const settle = (effect, outcome) =>
    send({ type: 'settle', effectId: effect.id, attempt: effect.attempt, outcome });

  const flow = {
    events: clock.events,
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
  return flow;
}
