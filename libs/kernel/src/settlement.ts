import type { ChildEffect, ModelEffect, RequestEffect, ToolEffect, WatchEffect } from './effect.ts';
import type { Settlement } from './event.ts';
import type { Json } from './json.ts';
import type { Outcome } from './outcome.ts';
import type { Reaction } from './reaction.ts';

type Reported = ModelEffect | ToolEffect | ChildEffect | WatchEffect | RequestEffect;

/** Ends an effect for good, and tells the machine. */
export function endEffect(effect: Reported, outcome: Outcome<unknown>): Reaction {
  return { events: [settlementEvent(effect, outcome)], next: { type: 'resume', effect, outcome } };
}

function settlementEvent(effect: Reported, outcome: Outcome<unknown>): Settlement {
  const { id, kind } = effect;
  const { usage } = outcome;
  if (!outcome.ok) {
    return {
      type: `${kind === 'watch' ? 'resource' : kind}.failed`,
      data: { id, error: outcome.error, output: outcome.output, usage },
    };
  }
  const value = outcome.value as Json;
  switch (kind) {
    case 'model':
      return { type: 'model.completed', data: { id, usage } };
    case 'tool':
      return { type: 'tool.completed', data: { id, tool: effect.tool, result: value } };
    case 'child':
      return { type: 'child.completed', data: { id, output: value, usage } };
    case 'request':
      return { type: 'request.completed', data: { id, value } };
    case 'watch':
      return { type: 'resource.updated', data: { id, value } };
  }
}
