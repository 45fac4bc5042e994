import { nextApproval } from '@pawl/calls';
import { own, type Trigger, type Json, type JsonObject, type Machine } from '@pawl/kernel';
import { inheritedSeals } from '@pawl/model-elements';
import { advance } from './advance.ts';
import type { ProcessEvent } from './events.ts';
import { evolve, INITIAL } from './evolve.ts';
import { kindOf } from './nodes/index.ts';
import { attempt, deliver, raise } from './occur.ts';
import type { ProcessSetup } from './setup.ts';
import { ROOT, type Instance } from './state.ts';
import { Stride } from './stride.ts';
import { isMessageNamed } from './uris.ts';
import { objectToReply } from './variables.ts';

/** The driver of BPMN processes. */
export const bpmn: Machine<Instance, ProcessEvent, ProcessSetup> = {
  initial: INITIAL,
  bounded: true,
  evolve,
  decide(state, input) {
    const stride = new Stride(state, input, input.type === 'resume' ? input.effect.id : undefined);
    const isBreath = react(stride, input) === 'breath';
    if (!stride.ended) advance(stride, isBreath ? state.pauses : 0);
    return stride.events;
  },
  nextApproval: ({ setup }, call, now) => nextApproval(call, setup.tools, now),
  objectToReply(state, effectId, reply, now) {
    const token = state.tokens.find(({ wait }) => wait?.effect === effectId);
    return token && objectToReply(new Stride(state, now), token, reply);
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

function react(stride: Stride, input: Trigger<ProcessSetup>): 'breath' | undefined {
  const { state } = stride;
  switch (input.type) {
    case 'start': {
      const { input: given } = stride.now.run.start;
      const variables = (given.variables ?? {}) as JsonObject;
      stride.record({ type: 'process.started', data: input.setup });
      if (given.sealed) stride.record({ type: 'process.sealed', data: { seals: inheritedSeals(given) } });
      stride.create('process.arrived', { node: input.setup.process.id, variables });
      return undefined;
    }
    case 'fork':
      fork(stride, input);
      return undefined;
    case 'signal': {
      const isRepeat = state.heard.slice(0, -1).includes(state.heard.at(-1) ?? '');
      if (!isRepeat) deliver(stride, input.uri, input.value);
      return undefined;
    }
    case 'resume': {
      const { effect, outcome } = input;
      const token = state.tokens.find(({ wait }) => wait?.effect === effect.id);
      if (!token) return 'breath';
      const kind = kindOf(stride.node(token.node));
      if (outcome.ok)
        attempt(stride, token, () => kind.resume?.(stride, token, outcome.value as Json, effect));
      else raise(stride, token, outcome.error);
      return undefined;
    }
    default:
      return undefined;
  }
}

/** A fork's variables are the process's. Another model must have each node that a token is at. */
function fork(stride: Stride, { setup, variables }: Trigger<ProcessSetup> & { type: 'fork' }): void {
  if (setup) {
    const lost = stride.state.tokens.find(({ node: id }) => {
      const [before, after] = [stride.node(id), own(setup.process.nodes, id)];
      return before.kind !== after?.kind || !before.loop !== !after.loop;
    });
    stride.record({ type: 'process.started', data: setup });
    if (lost) {
      const message = `A token is at ${lost.node}, and ${setup.ref} has no such element.`;
      stride.record({ type: 'run.failed', data: { error: { code: 'INVALID_DEFINITION', message } } });
    }
  }
  if (variables) stride.record({ type: 'process.wrote', data: { token: ROOT, values: variables } });
}
