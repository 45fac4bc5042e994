import type { Dispatch } from '@pawl/ports';
import { attemptCarriedBy } from '@pawl/protocol';
import { PreCallCheck, type Core } from '@pawl/runtime';

export type StaleCallsCore = Pick<
  Core,
  'broker' | 'store' | 'runs' | 'pauses' | 'reducer' | 'clock' | 'settings'
>;

/**
 * Leaves out the jobs for external workers whose calls have been handed on, answered, given up or paused. Such a worker does
 * not read the journal, so it would take a second job for an answered call as a new call.
 */
export async function withoutStaleCalls(
  core: StaleCallsCore,
  dispatches: readonly Dispatch[],
): Promise<Dispatch[]> {
  const stale = await Promise.all(dispatches.map((dispatch) => isStaleCall(core, dispatch)));
  return dispatches.filter((_, index) => !stale[index]);
}

async function isStaleCall(core: StaleCallsCore, dispatch: Dispatch): Promise<boolean> {
  if (dispatch.kind !== 'job' || !dispatch.queue.startsWith('tool.')) return false;
  const attempt = attemptCarriedBy(dispatch.body);
  if (!attempt) return false;
  // A job leaves its queue only after its result is queued, so checking in this order cannot miss both.
  if (await core.broker.queues.holds(dispatch.queue, dispatch.key)) return true;
  return (await new PreCallCheck(core, core.reducer, attempt).waitingRun()) === undefined;
}
