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
import { Stride } from './stride.ts';
import { Visit } from './visit.ts';

/** The driver of workflow graphs. */
export const workflow: Machine<Flow, WorkflowEvent, WorkflowSetup> = {
  initial: INITIAL,
  bounded: true,
  evolve,
  decide(flow, input) {
    const stride = new Stride(flow, input);
    react(stride, input);
    advance(stride);
    return stride.events;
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

function react(stride: Stride, input: MachineInput<WorkflowSetup>): void {
  switch (input.type) {
    case 'start':
      stride.record({ type: 'workflow.started', data: input.setup });
      stride.armDeadline(stride.state.setup.deadlineSeconds);
      beginRestore(stride);
      return;
    case 'fork':
      fork(stride, input);
      stride.armDeadline(stride.state.setup.deadlineSeconds);
      return;
    case 'resume':
      resume(stride, input);
      return;
    default:
      return;
  }
}

function resume(stride: Stride, settled: Settled): void {
  const { effect, outcome } = settled;
  if (effect.id === DEADLINE) {
    endRun(stride, { status: 'exhausted', reason: 'deadline: the run took too long.' });
    return;
  }
  if (effect.kind === 'watch' && !outcome.ok) {
    endRun(stride, { status: 'crashed', reason: outcome.error.message });
    return;
  }
  // Delegation is no way round a gate: below an agent, a rejection ends the graph as it will end the agent.
  if (
    effect.kind === 'child' &&
    !outcome.ok &&
    outcome.error.code === 'AGENT_REJECTED' &&
    stride.now.run.start.parent?.depth
  ) {
    endRun(stride, REFUSED, outcome.error);
    return;
  }

  const frame = waitingFor(stride.state, effect.id);
  if (!frame?.doing) return;
  if (frame.doing.on === 'restore') {
    restore(stride, outcome);
    return;
  }
  if (frame.doing.on === 'save') {
    saved(stride, settled);
    return;
  }
  if (frame.doing.on === 'verify') {
    verified(stride, settled, frame.doing.envelope);
    return;
  }

  const visit = new Visit(stride, frame.id);
  const kind = kindOf(visit.node);
  visit.attempt(() => (frame.doing?.on === 'backoff' ? kind.enter(visit) : kind.resume?.(visit, settled)));
}
