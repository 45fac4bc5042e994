import { leave } from '../leave.ts';
import type { Behaviour, Node } from '../process.ts';
import { call } from './call.ts';
import { catchEvent, race, terminate, throwEvent } from './events.ts';
import type { NodeKind } from './kind.ts';
import { scope } from './scope.ts';
import { script } from './script.ts';
import { service } from './service.ts';
import { user } from './user.ts';

/** Such a node does nothing itself. It only joins the tokens that arrive and chooses the flows by which they leave. */
const pass = { enter: leave };

const KINDS: { readonly [Kind in Behaviour['kind']]: NodeKind<Kind> } = {
  pass,
  exclusive: pass,
  parallel: pass,
  inclusive: pass,
  race,
  terminate,
  service,
  script,
  user,
  call,
  scope,
  throw: throwEvent,
  catch: catchEvent,
};

export function kindOf({ kind }: Node): NodeKind {
  return KINDS[kind];
}
