import { cut, LIMITS, PawlError, type Failure, type Json } from '@pawl/kernel';
import { restOf } from '@pawl/model-elements';
import { flowsFrom, follow, leave } from './leave.ts';
import { checkSize, PROCESS_LIMIT } from './limits.ts';
import { arm, listenFor } from './listen.ts';
import type { Coded, NodeOf } from './process.ts';
import type { Token } from './state.ts';
import type { Stride } from './stride.ts';
import { keep, keepResults } from './variables.ts';

/** Does something for a token. A coded error in that is raised where the token is. */
export function attempt(stride: Stride, token: Token, act: () => void): void {
  try {
    if (!stride.ended) act();
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    raise(stride, token, {
      code: error.code,
      message: cut(`At ${token.node}: ${error.message}`, LIMITS.errorChars),
    });
  }
}

/** An error that nothing catches fails the run with its code. */
export function raise(stride: Stride, token: Token, error: Failure): void {
  if (error.code === PROCESS_LIMIT || !offer(stride, token, 'error', error)) {
    stride.record({ type: 'run.failed', data: { error } });
  }
}

/** Hands an error or an escalation to the nearest catch around the token. Says whether there was one. */
export function offer(
  stride: Stride,
  thrower: Token,
  type: Coded['type'],
  { code, message }: Pick<Failure, 'code'> & Partial<Failure>,
): boolean {
  const among = (ids: readonly string[] | undefined): NodeOf<'catch'> | undefined => {
    const taking = (wanted?: string): NodeOf<'catch'> | undefined =>
      stride.catches(ids).find(({ trigger }) => trigger.type === type && trigger.code === wanted);
    return taking(code) ?? taking();
  };
  let inside = false;
  for (const token of stride.lineage(thrower.id)) {
    const node = stride.node(token.node);
    const handlers = inside && node.kind === 'scope' && !token.tally ? node.handlers : [];
    const event = among(handlers) ?? (token.index === undefined ? among(node.boundaries) : undefined);
    if (event) {
      stride.record({ type: 'process.caught', data: { token: token.id, node: event.id, code, message } });
      happen(stride, token, event, { code, message });
      return true;
    }
    // What an event sub-process throws is not for the others beside it.
    inside = !(node.kind === 'scope' && node.isHandler);
  }
  return false;
}

/** A signal reaches every token that listens to it, and a message the one that has waited longest. */
export function deliver(stride: Stride, uri: string, value: Json): void {
  const listeners = stride.state.tokens.filter(({ wait }) => wait?.uri === uri);
  for (const token of uri.startsWith('message:') ? listeners.slice(0, 1) : listeners) {
    if (stride.token(token.id)) attempt(stride, token, () => occur(stride, token, value));
  }
}

/** What the token listened for has happened. */
export function occur(stride: Stride, token: Token, value: Json): void {
  const [event] = stride.catches([token.node]);
  const owner = stride.token(token.parent);
  if (!event || !owner) return;
  checkSize('The variables', value === null ? null : [stride.variablesOf(token), value]);

  const schedule = token.wait?.schedule;
  const rest = event.interrupts === false && schedule ? restOf(schedule, stride.now.at) : undefined;
  if (rest) arm(stride, token, rest);

  if (token.stance === 'listening') {
    if (schedule && !rest) stride.remove(token, 'process.withdrew');
    happen(stride, owner, event, value);
  } else if (rest) follow(stride, token, flowsFrom(stride, token));
  else {
    keep(stride, token, value);
    leave(stride, token);
  }
}

/** What a multi-instance activity has collected outlasts its interruption. */
function keepResultsWithin(stride: Stride, owner: Token): void {
  for (const token of stride.state.tokens.filter(({ tally }) => tally)) {
    if (stride.lineage(token.id).some(({ id }) => id === owner.id)) keepResults(stride, token);
  }
}

/** The owner is the activity of a boundary event, the scope of an event sub-process, or an event-based gateway. */
function happen(stride: Stride, owner: Token, event: NodeOf<'catch'>, value: Json): void {
  const begin = (node: string, parent: number | undefined): Token => {
    const token = stride.create('process.arrived', { node, parent });
    stride.activate(token);
    return token;
  };
  const pass = (parent: number | undefined): void => {
    const token = begin(event.id, parent);
    attempt(stride, token, () => {
      keep(stride, token, value, ['error', 'escalation'].includes(event.trigger.type) ? {} : undefined);
      leave(stride, token);
    });
  };

  attempt(stride, owner, () => {
    if (event.interrupts && stride.state.setup.safeguards) keepResultsWithin(stride, owner);
    if (event.opens === undefined) {
      if (event.attachedTo === undefined) stride.remove(owner, 'process.left');
      else if (event.interrupts) stride.remove(owner, 'process.withdrew');
      pass(owner.parent);
      return;
    }
    if (event.interrupts) stride.empty(owner.id);
    const scope = begin(event.opens, owner.id);
    const node = stride.node(event.opens);
    pass(scope.id);
    if (node.kind === 'scope' && stride.token(scope.id))
      attempt(stride, scope, () => listenFor(stride, scope, node.handlers));
  });
}
