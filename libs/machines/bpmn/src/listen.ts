import { LIMITS, PawlError } from '@pawl/kernel';
import { scheduleOf, valueOf, type Schedule, type Term } from '@pawl/model-elements';
import type { Trigger } from './process.ts';
import type { Token } from './state.ts';
import type { ProcessDecisionBuilder } from './decision-builder.ts';
import { messageUri, signalUri } from './uris.ts';

/** No message can be sent with a longer one. */
const LONGEST_KEY = 256;

/** Gives the token a listener for each of these events. Errors and escalations need none: they look for their catch. */
export function listenFor(
  builder: ProcessDecisionBuilder,
  owner: Token,
  events: readonly string[] | undefined,
): void {
  for (const { id, trigger } of builder.catches(events)) {
    if (trigger.type === 'error' || trigger.type === 'escalation') continue;
    listen(builder, builder.create('process.listened', { node: id, parent: owner.id }), trigger);
  }
}

export function listen(builder: ProcessDecisionBuilder, token: Token, trigger: Trigger): void {
  const waitForUri = (uri: string): void => {
    if (uri.length > LIMITS.uriChars)
      throw new PawlError('EXPRESSION_ERROR', 'The correlation key is too long.');
    builder.record({ type: 'process.waited', data: { token: token.id, uri } });
  };
  if (trigger.type === 'timer') {
    const when = builder.evaluate(token, (scope) => valueOf(trigger.when, scope));
    armTimer(builder, token, scheduleOf(when, builder.now.at));
  } else if (trigger.type === 'message')
    waitForUri(messageUri(trigger.name, keyOf(builder, token, trigger.key)));
  else if (trigger.type === 'signal') waitForUri(signalUri(trigger.name));
}

export function armTimer(builder: ProcessDecisionBuilder, token: Token, schedule: Schedule): void {
  const dueAt = Math.max(schedule.firstAt, builder.now.at);
  const effect = builder.request('timer.armed', { dueAt });
  builder.record({ type: 'process.waited', data: { token: token.id, effect, schedule } });
}

/** Keeps one standing watch for each URI that any token listens to, and no other. */
export function syncWatches(builder: ProcessDecisionBuilder): void {
  const { tokens, watches } = builder.state;
  const listening = tokens.filter((token) => token.wait?.uri !== undefined && builder.isReachable(token));
  builder.syncWatches(
    Object.entries(watches),
    listening.map(({ wait }) => ({ uri: wait?.uri ?? '' })),
  );
}

function keyOf(
  builder: ProcessDecisionBuilder,
  token: Token,
  term: Term | undefined,
): string | number | undefined {
  if (term === undefined) return undefined;
  const key = builder.evaluate(token, (scope) => valueOf(term, scope));
  if (typeof key === 'number' || (typeof key === 'string' && key.trim() !== '' && key.length <= LONGEST_KEY))
    return key;
  throw new PawlError(
    'EXPRESSION_ERROR',
    `The correlation key ${JSON.stringify(term)} must be a number, or text of 1 to ${LONGEST_KEY} characters.`,
  );
}
