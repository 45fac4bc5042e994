import { cut, LIMITS, PawlError, type Failure, type Json } from '@pawl/kernel';
import { restOf } from '@pawl/model-elements';
import { flowsFrom, follow, leave } from './leave.ts';
import { checkSize, PROCESS_LIMIT } from './limits.ts';
import { armTimer, listenFor } from './listen.ts';
import type { Coded, NodeOf } from './process.ts';
import type { Token } from './state.ts';
import type { ProcessDecisionBuilder } from './decision-builder.ts';
import { storeOutputs, storeLoopResults } from './variables.ts';

/** Runs an action for a token. If it throws a `PawlError`, that is raised as a BPMN error at the token's node. */
export function attempt(builder: ProcessDecisionBuilder, token: Token, act: () => void): void {
  try {
    if (!builder.ended) act();
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    raiseError(builder, token, {
      code: error.code,
      message: cut(`At ${token.node}: ${error.message}`, LIMITS.errorChars),
    });
  }
}

/** An error that nothing catches fails the run with its code. */
export function raiseError(builder: ProcessDecisionBuilder, token: Token, error: Failure): void {
  if (error.code === PROCESS_LIMIT || !throwToNearestCatch(builder, token, 'error', error)) {
    builder.record({ type: 'run.failed', data: { error } });
  }
}

/** Hands an error or an escalation to the nearest catch around the token. Says whether there was one. */
export function throwToNearestCatch(
  builder: ProcessDecisionBuilder,
  thrower: Token,
  type: Coded['type'],
  { code, message }: Pick<Failure, 'code'> & Partial<Failure>,
): boolean {
  const among = (ids: readonly string[] | undefined): NodeOf<'catch'> | undefined => {
    const taking = (wanted?: string): NodeOf<'catch'> | undefined =>
      builder.catches(ids).find(({ trigger }) => trigger.type === type && trigger.code === wanted);
    return taking(code) ?? taking();
  };
  let inside = false;
  for (const token of builder.lineage(thrower.id)) {
    const node = builder.node(token.node);
    const handlers = inside && node.kind === 'scope' && !token.tally ? node.handlers : [];
    const event = among(handlers) ?? (token.index === undefined ? among(node.boundaries) : undefined);
    if (event) {
      builder.record({ type: 'process.caught', data: { token: token.id, node: event.id, code, message } });
      enterCatchEvent(builder, token, event, { code, message });
      return true;
    }
    // What an event sub-process throws is not caught by the other event sub-processes of its scope.
    inside = !(node.kind === 'scope' && node.isHandler);
  }
  return false;
}

/** A signal reaches every token that listens to it, and a message the one that has waited longest. */
export function deliverSignal(builder: ProcessDecisionBuilder, uri: string, value: Json): void {
  const listeners = builder.state.tokens.filter(({ wait }) => wait?.uri === uri);
  for (const token of uri.startsWith('message:') ? listeners.slice(0, 1) : listeners) {
    if (builder.token(token.id)) attempt(builder, token, () => triggerEvent(builder, token, value));
  }
}

/** What the token listened for has happened. */
export function triggerEvent(builder: ProcessDecisionBuilder, token: Token, value: Json): void {
  const [event] = builder.catches([token.node]);
  const owner = builder.token(token.parent);
  if (!event || !owner) return;
  checkSize('The variables', value === null ? null : [builder.variablesOf(token), value]);

  const schedule = token.wait?.schedule;
  const rest = event.interrupts === false && schedule ? restOf(schedule, builder.now.at) : undefined;
  if (rest) armTimer(builder, token, rest);

  if (token.stance === 'listening') {
    if (schedule && !rest) builder.remove(token, 'process.withdrew');
    enterCatchEvent(builder, owner, event, value);
  } else if (rest) follow(builder, token, flowsFrom(builder, token));
  else {
    storeOutputs(builder, token, value);
    leave(builder, token);
  }
}

/** What a multi-instance activity has collected outlasts its interruption. */
function keepResultsWithin(builder: ProcessDecisionBuilder, owner: Token): void {
  for (const token of builder.state.tokens.filter(({ tally }) => tally)) {
    if (builder.lineage(token.id).some(({ id }) => id === owner.id)) storeLoopResults(builder, token);
  }
}

/** The owner is the activity of a boundary event, the scope of an event sub-process, or an event-based gateway. */
function enterCatchEvent(
  builder: ProcessDecisionBuilder,
  owner: Token,
  event: NodeOf<'catch'>,
  value: Json,
): void {
  const begin = (node: string, parent: number | undefined): Token => {
    const token = builder.create('process.arrived', { node, parent });
    builder.activate(token);
    return token;
  };
  const pass = (parent: number | undefined): void => {
    const token = begin(event.id, parent);
    attempt(builder, token, () => {
      storeOutputs(
        builder,
        token,
        value,
        ['error', 'escalation'].includes(event.trigger.type) ? {} : undefined,
      );
      leave(builder, token);
    });
  };

  attempt(builder, owner, () => {
    if (event.interrupts && builder.state.setup.safeguards) keepResultsWithin(builder, owner);
    if (event.opens === undefined) {
      if (event.attachedTo === undefined) builder.remove(owner, 'process.left');
      else if (event.interrupts) builder.remove(owner, 'process.withdrew');
      pass(owner.parent);
      return;
    }
    if (event.interrupts) builder.empty(owner.id);
    const scope = begin(event.opens, owner.id);
    const node = builder.node(event.opens);
    pass(scope.id);
    if (node.kind === 'scope' && builder.token(scope.id))
      attempt(builder, scope, () => listenFor(builder, scope, node.handlers));
  });
}
