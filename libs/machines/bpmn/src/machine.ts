import { nextApproval } from '@pawl/calls';
import { own, type Trigger, type Json, type JsonObject, type Machine } from '@pawl/kernel';
import { inheritedSeals } from '@pawl/model-elements';
import { advance } from './advance.ts';
import type { ProcessEvent } from './events.ts';
import { evolve, INITIAL } from './evolve.ts';
import { kindOf } from './nodes/index.ts';
import { attempt, deliverSignal, raiseError } from './catch-events.ts';
import type { ProcessSetup } from './setup.ts';
import { ROOT, type Instance } from './state.ts';
import { ProcessDecisionBuilder } from './decision-builder.ts';
import { isMessageNamed } from './uris.ts';
import { replyRefusal } from './variables.ts';

/** The driver of BPMN processes. */
export const bpmn: Machine<Instance, ProcessEvent, ProcessSetup> = {
  initial: INITIAL,
  bounded: true,
  evolve,
  decide(state, input) {
    const builder = new ProcessDecisionBuilder(
      state,
      input,
      input.type === 'resume' ? input.effect.id : undefined,
    );
    const isPauseOver = handleTrigger(builder, input) === 'pause-over';
    if (!builder.ended) advance(builder, isPauseOver ? state.pauses : 0);
    return builder.events;
  },
  nextApproval: ({ setup }, call, now) => nextApproval(call, setup.tools, now),
  replyRefusal(state, effectId, reply, now) {
    const token = state.tokens.find(({ wait }) => wait?.effect === effectId);
    return token && replyRefusal(new ProcessDecisionBuilder(state, now), token, reply);
  },
  // The key that an element will wait for is not known until a token reaches it.
  mayListenTo: ({ setup }, uri) =>
    Object.values(setup.process.nodes).some(
      (node) =>
        node.kind === 'catch' && node.trigger.type === 'message' && isMessageNamed(uri, node.trigger.name),
    ),
  modelCall(_, effectId) {
    throw new Error(`A process calls no model, so it does not wait for one as ${effectId}.`);
  },
  approvers: () => ['approvers'],
};

function handleTrigger(
  builder: ProcessDecisionBuilder,
  input: Trigger<ProcessSetup>,
): 'pause-over' | undefined {
  const { state } = builder;
  switch (input.type) {
    case 'start': {
      const { input: given } = builder.now.run.start;
      const variables = (given.variables ?? {}) as JsonObject;
      builder.record({ type: 'process.started', data: input.setup });
      if (given.sealed) builder.record({ type: 'process.sealed', data: { seals: inheritedSeals(given) } });
      builder.create('process.arrived', { node: input.setup.process.id, variables });
      return undefined;
    }
    case 'fork':
      fork(builder, input);
      return undefined;
    case 'signal': {
      const isRepeat = state.heard.slice(0, -1).includes(state.heard.at(-1) ?? '');
      if (!isRepeat) deliverSignal(builder, input.uri, input.value);
      return undefined;
    }
    case 'resume': {
      const { effect, outcome } = input;
      const token = state.tokens.find(({ wait }) => wait?.effect === effect.id);
      if (!token) return 'pause-over';
      const kind = kindOf(builder.node(token.node));
      if (outcome.ok)
        attempt(builder, token, () => kind.resume?.(builder, token, outcome.value as Json, effect));
      else raiseError(builder, token, outcome.error);
      return undefined;
    }
    default:
      return undefined;
  }
}

/** A fork's variables are the process's. Another model must have each node that a token is at. */
function fork(
  builder: ProcessDecisionBuilder,
  { setup, variables }: Trigger<ProcessSetup> & { type: 'fork' },
): void {
  if (setup) {
    const lost = builder.state.tokens.find(({ node: id }) => {
      const [before, after] = [builder.node(id), own(setup.process.nodes, id)];
      return before.kind !== after?.kind || !before.loop !== !after.loop;
    });
    builder.record({ type: 'process.started', data: setup });
    if (lost) {
      const message = `A token is at ${lost.node}, and ${setup.ref} has no such element.`;
      builder.record({ type: 'run.failed', data: { error: { code: 'INVALID_DEFINITION', message } } });
    }
  }
  if (variables) builder.record({ type: 'process.wrote', data: { token: ROOT, values: variables } });
}
