import { leave } from '../leave.ts';
import { listen, listenFor } from '../listen.ts';
import { deliver, occur, offer, raise } from '../occur.ts';
import { signalUri } from '../uris.ts';
import type { NodeKind } from './kind.ts';

/** Any event that is waited for, and a receive task. */
export const catchEvent: NodeKind<'catch'> = {
  enter: (stride, token, { trigger }) => listen(stride, token, trigger),
  resume: (stride, token) => occur(stride, token, null),
};

/** An escalation or a signal that nothing catches has no effect. */
export const throwEvent: NodeKind<'throw'> = {
  enter(stride, token, { id, name, thrown }) {
    if (thrown.type === 'signal') deliver(stride, signalUri(thrown.name), null);
    else {
      const failure = {
        code: thrown.code ?? '',
        message: `The process reached ${JSON.stringify(name ?? id)}.`,
      };
      if (thrown.type === 'error') raise(stride, token, failure);
      else offer(stride, token, 'escalation', failure);
    }
    if (!stride.ended && stride.token(token.id)) leave(stride, token);
  },
};

export const terminate: NodeKind<'terminate'> = {
  enter(stride, token) {
    stride.remove(token, 'process.left');
    stride.empty(token.parent);
  },
};

/** An event-based gateway. */
export const race: NodeKind<'race'> = {
  enter: (stride, token, { outgoing }) =>
    listenFor(
      stride,
      token,
      outgoing.map(({ to }) => to),
    ),
};
