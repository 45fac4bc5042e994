import { LIMITS, PawlError } from '@pawl/kernel';
import { scheduleOf, valueOf, type Schedule, type Term } from '@pawl/model-elements';
import type { Trigger } from './process.ts';
import type { Token } from './state.ts';
import type { Stride } from './stride.ts';
import { messageUri, signalUri } from './uris.ts';

/** No message can be sent with a longer one. */
const LONGEST_KEY = 256;

/** Gives the token a listener for each of these events. Errors and escalations need none: they look for their catch. */
export function listenFor(stride: Stride, owner: Token, events: readonly string[] | undefined): void {
  for (const { id, trigger } of stride.catches(events)) {
    if (trigger.type === 'error' || trigger.type === 'escalation') continue;
    listen(stride, stride.create('process.listened', { node: id, parent: owner.id }), trigger);
  }
}

export function listen(stride: Stride, token: Token, trigger: Trigger): void {
  const hear = (uri: string): void => {
    if (uri.length > LIMITS.uriChars)
      throw new PawlError('EXPRESSION_ERROR', 'The correlation key is too long.');
    stride.record({ type: 'process.waited', data: { token: token.id, uri } });
  };
  if (trigger.type === 'timer') {
    const when = stride.evaluate(token, (around) => valueOf(trigger.when, around));
    arm(stride, token, scheduleOf(when, stride.now.at));
  } else if (trigger.type === 'message') hear(messageUri(trigger.name, keyOf(stride, token, trigger.key)));
  else if (trigger.type === 'signal') hear(signalUri(trigger.name));
}

export function arm(stride: Stride, token: Token, schedule: Schedule): void {
  const dueAt = Math.max(schedule.firstAt, stride.now.at);
  const effect = stride.request('timer.armed', { dueAt });
  stride.record({ type: 'process.waited', data: { token: token.id, effect, schedule } });
}

/** Keeps one standing watch for each URI that any token listens to, and no other. */
export function tendWatches(stride: Stride): void {
  const { tokens, watches } = stride.state;
  const listening = tokens.filter((token) => token.wait?.uri !== undefined && stride.isReachable(token));
  stride.syncWatches(
    Object.entries(watches),
    listening.map(({ wait }) => ({ uri: wait?.uri ?? '' })),
  );
}

function keyOf(stride: Stride, token: Token, term: Term | undefined): string | number | undefined {
  if (term === undefined) return undefined;
  const key = stride.evaluate(token, (around) => valueOf(term, around));
  if (typeof key === 'number' || (typeof key === 'string' && key.trim() !== '' && key.length <= LONGEST_KEY))
    return key;
  throw new PawlError(
    'EXPRESSION_ERROR',
    `The correlation key ${JSON.stringify(term)} must be a number, or text of 1 to ${LONGEST_KEY} characters.`,
  );
}
