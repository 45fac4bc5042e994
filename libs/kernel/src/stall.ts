import type { StallInput } from './input.ts';
import { IGNORED, type Reaction } from './reaction.ts';
import type { Run } from './run.ts';

/** Records that an input of the run keeps failing, or no longer does. The run's machine is not asked. */
export function recordStall(run: Run, { stall }: StallInput): Reaction {
  if (stall) return run.stall ? IGNORED : { events: [{ type: 'run.stalled', data: stall }] };
  return run.stall ? { events: [{ type: 'run.unstalled', data: {} }] } : IGNORED;
}
