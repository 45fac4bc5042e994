import { DEADLINE, type Machine, type MachineInput } from '@pawl/kernel';
import { advance } from './advance.ts';
import { beginRestore, restore } from './checkpoint/restore.ts';
import { saved, verified } from './checkpoint/save.ts';
import { endRun, REFUSED } from './ending.ts';
import type { WorkflowEvent } from './events.ts';
import { evolve, INITIAL } from './evolve.ts';
import { fork } from './fork.ts';
import { mailboxRefusal } from './mailbox.ts';
import { modelCallOf } from './nodes/asking.ts';
import { kindOf } from './nodes/index.ts';
import type { Settled } from './nodes/kind.ts';
import type { WorkflowSetup } from './setup.ts';
import { senderRefusal } from './signal-senders.ts';
import { nodeOf, waitingFor, type Flow } from './state.ts';
import { WorkflowDecisionBuilder } from './decision-builder.ts';
import { Visit } from './visit.ts';

/** The driver of workflow graphs. */
export const workflow: Machine<Flow, WorkflowEvent, WorkflowSetup> = {
  initial: INITIAL,
  bounded: true,
  evolve,
  decide(flow, input) {
    const builder = new WorkflowDecisionBuilder(flow, input);
    handleTrigger(builder, input);
    advance(builder);
    return builder.events;
  },
  signalRefusal: (flow, signal) => senderRefusal(flow, signal) ?? mailboxRefusal(flow, signal),
  modelCall(flow, effectId) {
    const frame = waitingFor(flow, effectId);
    const node = frame && nodeOf(flow, frame);
    const question = node && kindOf(node).question?.(node);
    if (!frame || !question) throw new Error(`The workflow does not wait for a model as ${effectId}.`);
    return modelCallOf(flow, frame, question);
  },
  approvers: () => ['approvers'],
};

function handleTrigger(builder: WorkflowDecisionBuilder, input: MachineInput<WorkflowSetup>): void {
  switch (input.type) {
    case 'start':
      builder.record({ type: 'workflow.started', data: input.setup });
      builder.armDeadline(builder.state.setup.deadlineSeconds);
      beginRestore(builder);
      return;
    case 'fork':
      fork(builder, input);
      builder.armDeadline(builder.state.setup.deadlineSeconds);
      return;
    case 'resume':
      resume(builder, input);
      return;
    default:
      return;
  }
}

function resume(builder: WorkflowDecisionBuilder, settled: Settled): void {
  const { effect, outcome } = settled;
  if (effect.id === DEADLINE) {
    endRun(builder, { status: 'exhausted', reason: 'deadline: the run took too long.' });
    return;
  }
  if (effect.kind === 'watch' && !outcome.ok) {
    endRun(builder, { status: 'crashed', reason: outcome.error.message });
    return;
  }
  // A graph that an agent started is under that agent's gates, so a rejection ends the graph and then the agent.
  if (
    effect.kind === 'child' &&
    !outcome.ok &&
    outcome.error.code === 'AGENT_REJECTED' &&
    builder.now.run.start.parent?.depth
  ) {
    endRun(builder, REFUSED, outcome.error);
    return;
  }

  const frame = waitingFor(builder.state, effect.id);
  if (!frame?.doing) return;
  if (frame.doing.on === 'restore') {
    restore(builder, outcome);
    return;
  }
  if (frame.doing.on === 'save') {
    saved(builder, settled);
    return;
  }
  if (frame.doing.on === 'verify') {
    verified(builder, settled, frame.doing.envelope);
    return;
  }

  const visit = new Visit(builder, frame.id);
  const kind = kindOf(visit.node);
  visit.attempt(() => (frame.doing?.on === 'backoff' ? kind.enter(visit) : kind.resume?.(visit, settled)));
}
