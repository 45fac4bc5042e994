import { leave } from '../leave.ts';
import { listen, listenFor } from '../listen.ts';
import { deliverSignal, triggerEvent, throwToNearestCatch, raiseError } from '../catch-events.ts';
import { signalUri } from '../uris.ts';
import type { NodeKind } from './kind.ts';

/** Any event that is waited for, and a receive task. */
export const catchEvent: NodeKind<'catch'> = {
  enter: (builder, token, { trigger }) => listen(builder, token, trigger),
  resume: (builder, token) => triggerEvent(builder, token, null),
};

/** An escalation or a signal that nothing catches has no effect. */
export const throwEvent: NodeKind<'throw'> = {
  enter(builder, token, { id, name, thrown }) {
    if (thrown.type === 'signal') deliverSignal(builder, signalUri(thrown.name), null);
    else {
      const failure = {
        code: thrown.code ?? '',
        message: `The process reached ${JSON.stringify(name ?? id)}.`,
      };
      if (thrown.type === 'error') raiseError(builder, token, failure);
      else throwToNearestCatch(builder, token, 'escalation', failure);
    }
    if (!builder.ended && builder.token(token.id)) leave(builder, token);
  },
};

export const terminate: NodeKind<'terminate'> = {
  enter(builder, token) {
    builder.remove(token, 'process.left');
    builder.empty(token.parent);
  },
};

/** An event-based gateway. */
export const race: NodeKind<'race'> = {
  enter: (builder, token, { outgoing }) =>
    listenFor(
      builder,
      token,
      outgoing.map(({ to }) => to),
    ),
};
