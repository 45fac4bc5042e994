import { nextApproval } from '@pawl/calls';
import { DEADLINE, PawlError, type Trigger, type Machine, type MachineInput } from '@pawl/kernel';
import { inheritedSeals } from '@pawl/model-elements';
import { advance } from './advance.ts';
import { obey } from './commands.ts';
import type { CaseEvent } from './events.ts';
import { evolve, INITIAL } from './evolve.ts';
import { govern } from './governing.ts';
import type { CaseSetup } from './model.ts';
import { objectToReply } from './results.ts';
import { instanceWaitingFor, liveInstances, type Case } from './state.ts';
import { failureOf, Stride } from './stride.ts';
import { ring } from './timers.ts';
import { plan } from './transitions.ts';
import { conclude } from './work.ts';

/** The driver of CMMN cases. */
export const cmmn: Machine<Case, CaseEvent, CaseSetup> = {
  initial: INITIAL,
  bounded: true,
  evolve,
  decide(state, input) {
    const stride = new Stride(state, input);
    const error = failureOf(() => react(stride, input));
    if (error) stride.record({ type: 'run.failed', data: { error } });
    return stride.events;
  },
  /** The command is tried out, so that a value on which a rule fails is refused, and does not end the case. */
  refusal: (state, order) => failureOf(() => react(new Stride(state, order), { ...order, type: 'command' })),
  nextApproval: ({ tools }, call, now) => nextApproval(call, tools, now),
  objectToReply(state, effectId, reply, now) {
    const stride = new Stride(state, now);
    const instance = instanceWaitingFor(state, effectId);
    return instance && objectToReply(stride, stride.item(instance), reply);
  },
  modelCall(_, effectId) {
    throw new Error(`A case calls no model itself, so it does not wait for one as ${effectId}.`);
  },
  approvers: () => ['approvers'],
};

function react(stride: Stride, input: MachineInput<CaseSetup>): void {
  const { pause } = stride.state;
  switch (input.type) {
    case 'start':
      stride.record({ type: 'case.started', data: input.setup });
      stride.seal(() => inheritedSeals(input.run.start.input));
      stride.armDeadline();
      plan(stride, undefined, [input.setup.model.root]);
      break;
    case 'fork':
      fork(stride, input);
      stride.armDeadline();
      break;
    case 'command':
      obey(stride, input);
      break;
    case 'request':
      govern(stride, input);
      break;
    case 'resume':
      resume(stride, input);
      break;
    case 'signal':
  }
  advance(stride, input.type === 'resume' && input.effect.id === pause?.timer ? pause.inRow : 0);
}

function resume(stride: Stride, settled: Trigger & { type: 'resume' }): void {
  const { effect, outcome } = settled;
  if (effect.id === DEADLINE)
    throw new PawlError('CASE_TIMEOUT', "The case did not finish by its parent's deadline.");
  const instance = instanceWaitingFor(stride.state, effect.id);
  if (instance && effect.kind === 'timer') ring(stride, instance);
  else if (instance) conclude(stride, instance, settled);
  else if (!outcome.ok) stride.warn(`The work of a non-blocking task failed with ${outcome.error.code}.`);
}

/** Another model must have each item that can still move. It plans its new items in the stages that start later. */
function fork(stride: Stride, { setup, variables = {} }: Trigger<CaseSetup> & { type: 'fork' }): void {
  const lost =
    setup &&
    liveInstances(stride.state).find((each) => setup.model.items[each.item]?.kind !== stride.item(each).kind);
  if (lost)
    throw new PawlError(
      'INVALID_DEFINITION',
      `The new model has no ${stride.item(lost).kind} "${lost.item}".`,
    );
  if (setup) stride.record({ type: 'case.started', data: setup });
  stride.set(variables);
}
