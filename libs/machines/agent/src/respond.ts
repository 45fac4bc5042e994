import type { DecisionContext } from '@pawl/kernel';
import { handleFinalAnswer } from './answer.ts';
import { turnAttributes } from './attributes.ts';
import { advanceCalls } from './calls.ts';
import type { ModelResult } from './compaction/transcript.ts';
import type { Decided } from './events.ts';
import { applyEvents } from './evolve.ts';
import { costBudget, tokenBudget } from './grants.ts';
import { nextTurn } from './next-turn.ts';
import { refuseInvalidCalls } from './refuse-calls.ts';
import type { Loop } from './state.ts';

const UNMETERED = 'The provider reported no token usage for a turn, so the token budget did not count it.';
const UNCOSTED = 'The provider reported no token usage for a turn, so the cost budget did not count it.';
const ESTIMATED = 'The provider reported no token usage for a turn, so the budget counted an estimate.';

/** Records a turn of the model and acts on it. After a compaction, which is no turn, the model is asked again. */
export function handleResponse(loop: Loop, response: ModelResult, now: DecisionContext): Decided {
  if (response.compaction) {
    const compacted: Decided = [{ type: 'agent.compacted', data: response.compaction }];
    return [...compacted, ...nextTurn(applyEvents(loop, compacted), now)];
  }

  const attributes = turnAttributes(loop.setup.spec, response, now.run.start.conversationId);
  const recorded: Decided = [{ type: 'agent.turn', data: { turn: loop.turn + 1, response, attributes } }];
  const warn = (message: string): void => {
    if (!now.run.warnings.includes(message)) recorded.push({ type: 'run.warned', data: { message } });
  };
  const isCapped = tokenBudget(loop, now) !== undefined || costBudget(loop, now) !== undefined;
  if (response.usage?.estimated && isCapped) warn(ESTIMATED);
  // Pawl's own providers always give a usage, but a test's provider or a recorded turn may have none.
  if (!response.usage && tokenBudget(loop, now) !== undefined) warn(UNMETERED);
  if (!response.usage && costBudget(loop, now) !== undefined) warn(UNCOSTED);

  const answered = applyEvents(loop, recorded);
  if (response.calls.length === 0 && !response.paused && loop.unread.length === 0)
    return [...recorded, ...handleFinalAnswer(answered, now)];

  const refusals = refuseInvalidCalls(answered, response, now);
  return [...recorded, ...refusals, ...advanceCalls(applyEvents(answered, refusals), now)];
}
