import { listenFor } from '../listen.ts';
import type { NodeKind } from './kind.ts';

/** The process, or a sub-process. It is done once no token is left inside it. */
export const scope: NodeKind<'scope'> = {
  enter(builder, token, { starts, handlers }) {
    listenFor(builder, token, handlers);
    for (const node of starts) builder.create('process.arrived', { node, parent: token.id });
  },
};
