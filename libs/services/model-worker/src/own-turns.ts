import { portable } from '@pawl/agent';
import type { Message } from '@pawl/kernel';

/**
 * The transcript for one of a spec's models, where 0 is its own. The turns of the others lose their provider's form.
 * What a model is shown of a turn never changes once it has written a later one, so its signed reasoning stays valid.
 */
export function withOwnTurns(messages: readonly Message[], modelIndex: number): Message[] {
  let isNextForeign = false;
  const shown = messages.toReversed().map((message) => {
    const response = message.role === 'assistant' ? message.response : undefined;
    // A paused turn that another model went on with can no longer be resumed.
    isNextForeign =
      response !== undefined &&
      ((response.fallback?.index ?? 0) !== modelIndex || (response.paused === true && isNextForeign));
    return isNextForeign ? portable(message) : message;
  });
  return shown.reverse();
}
