import { bpmn, messageUri, setUpProcess } from '@pawl/bpmn';
import { clocked, drive } from '../../../../kernel/src/run.fixture.ts';
import { parseProcesses } from './index.ts';
import { model, service } from './model.fixture.ts';

/** A task whose call is known by the task's id. */
export const work = (id, ...rest) => service(id, 'shop:do', { tag: id }, {}, ...rest);
export const works = (ids) =>
  ids
    .split(' ')
    .map((id) => work(id))
    .join('');

export async function setupOf(source) {
  const parsed = await parseProcesses(source);
  if (!parsed.ok) throw new Error(JSON.stringify(parsed.problems));
  return setUpProcess('p@1', parsed.processes[0], [{ name: 'shop:do', description: '', schema: {} }]).setup;
}

/** Starts a process that knows the tool `shop:do`. Timers fire as time is passed. */
export async function begin(elements, variables = {}, context = {}) {
  const setup = await setupOf(Array.isArray(elements) ? model('p', ...elements) : elements);
  const driven = drive(bpmn, { setup, start: { type: 'process:start', input: { variables }, context } });
  const clock = clocked(driven);
  let signals = 0;

  const pending = (kind) => driven.run.pending.filter((effect) => effect.kind === kind);
  const call = (tag) => pending('tool').find(({ args }) => args.tag === tag);
  function pass(ms?) {
    clock.pass(ms);
    return process;
  }
  function send(each) {
    clock.send(each);
    return process;
  }
  const settle = ({ id }, outcome) => send({ type: 'settle', effectId: id, attempt: 1, outcome });

  const process = {
    events: clock.events,
    pending,
    pass,
    send,
    settle,
    finish: (tag, value = null) => settle(call(tag), { ok: true, value }),
    fail: (tag, code) => settle(call(tag), { ok: false, error: { code, message: 'No.' } }),
    reply: (value) =>
      send({ type: 'decide', effectId: pending('task')[0].id, by: 'ana', verdict: 'replied', value }),
    signal: (uri, value, signalId = `s${++signals}`) => send({ type: 'signal', uri, value, signalId }),
    message: (name, key, value = {}, id) => process.signal(messageUri(name, key), value, id),
    /** The calls that are under way. */
    get doing() {
      return pending('tool').map(({ args }) => args.tag);
    },
    get run() {
      return driven.run;
    },
    get output() {
      return driven.view.output;
    },
    get error() {
      return driven.view.error;
    },
  };
  return process;
}
