import { listenFor } from '../listen.ts';
import type { NodeKind } from './kind.ts';

/** The process, or a sub-process. It is done once no token is left inside it. */
export const scope: NodeKind<'scope'> = {
  enter(stride, token, { starts, handlers }) {
    listenFor(stride, token, handlers);
    for (const node of starts) stride.create('process.arrived', { node, parent: token.id });
  },
};
