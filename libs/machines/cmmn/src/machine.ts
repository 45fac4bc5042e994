import { nextApproval } from '@pawl/calls';
import { DEADLINE, PawlError, type Trigger, type Machine, type MachineInput } from '@pawl/kernel';
import { inheritedSeals } from '@pawl/model-elements';
import { advance } from './advance.ts';
import { handleCommand } from './commands.ts';
import type { CaseEvent } from './events.ts';
import { evolve, INITIAL } from './evolve.ts';
import { handleAgentRequest } from './agent-requests.ts';
import type { CaseSetup } from './model.ts';
import { replyRefusal } from './results.ts';
import { instanceWaitingFor, liveInstances, type Case } from './state.ts';
import { failureOf, CaseDecisionBuilder } from './decision-builder.ts';
import { fireTimer } from './timers.ts';
import { plan } from './transitions.ts';
import { finishTask } from './work.ts';

/** The driver of CMMN cases. */
export const cmmn: Machine<Case, CaseEvent, CaseSetup> = {
  initial: INITIAL,
  bounded: true,
  evolve,
  decide(state, input) {
    const builder = new CaseDecisionBuilder(state, input);
    const error = failureOf(() => handleTrigger(builder, input));
    if (error) builder.record({ type: 'run.failed', data: { error } });
    return builder.events;
  },
  /** The command is tried out, so that a value on which a rule fails is refused, and does not end the case. */
  commandRefusal: (state, order) =>
    failureOf(() => handleTrigger(new CaseDecisionBuilder(state, order), { ...order, type: 'command' })),
  nextApproval: ({ tools }, call, now) => nextApproval(call, tools, now),
  replyRefusal(state, effectId, reply, now) {
    const builder = new CaseDecisionBuilder(state, now);
    const instance = instanceWaitingFor(state, effectId);
    return instance && replyRefusal(builder, builder.item(instance), reply);
  },
  modelCall(_, effectId) {
    throw new Error(`A case calls no model itself, so it does not wait for one as ${effectId}.`);
  },
  approvers: () => ['approvers'],
};

function handleTrigger(builder: CaseDecisionBuilder, input: MachineInput<CaseSetup>): void {
  const { pause } = builder.state;
  switch (input.type) {
    case 'start':
      builder.record({ type: 'case.started', data: input.setup });
      builder.seal(() => inheritedSeals(input.run.start.input));
      builder.armDeadline();
      plan(builder, undefined, [input.setup.model.root]);
      break;
    case 'fork':
      fork(builder, input);
      builder.armDeadline();
      break;
    case 'command':
      handleCommand(builder, input);
      break;
    case 'request':
      handleAgentRequest(builder, input);
      break;
    case 'resume':
      resume(builder, input);
      break;
    case 'signal':
    case 'interrupt':
  }
  advance(builder, input.type === 'resume' && input.effect.id === pause?.timer ? pause.inRow : 0);
}

function resume(builder: CaseDecisionBuilder, settled: Trigger & { type: 'resume' }): void {
  const { effect, outcome } = settled;
  if (effect.id === DEADLINE)
    throw new PawlError('CASE_TIMEOUT', "The case did not finish by its parent's deadline.");
  const instance = instanceWaitingFor(builder.state, effect.id);
  if (instance && effect.kind === 'timer') fireTimer(builder, instance);
  else if (instance) finishTask(builder, instance, settled);
  else if (!outcome.ok) builder.warn(`The work of a non-blocking task failed with ${outcome.error.code}.`);
}

/** Another model must have each item that can still move. It plans its new items in the stages that start later. */
function fork(
  builder: CaseDecisionBuilder,
  { setup, variables = {} }: Trigger<CaseSetup> & { type: 'fork' },
): void {
  const lost =
    setup &&
    liveInstances(builder.state).find(
      (each) => setup.model.items[each.item]?.kind !== builder.item(each).kind,
    );
  if (lost)
    throw new PawlError(
      'INVALID_DEFINITION',
      `The new model has no ${builder.item(lost).kind} "${lost.item}".`,
    );
  if (setup) builder.record({ type: 'case.started', data: setup });
  builder.set(variables);
}
