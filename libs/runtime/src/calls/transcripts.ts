import { portable } from '@pawl/agent';
import { isAgentRun, PawlError, type Message, type ModelCall, type Run } from '@pawl/kernel';
import { MACHINES } from '../runs/machines.ts';
import type { Runs } from '../runs/runs.ts';

const preambles = new WeakMap<Run, string>();

export function modelCallOf(run: Run, effectId = ''): ModelCall {
  return MACHINES[run.start.type].modelCall(run.state, effectId);
}

/**
 * The transcript of the finished runs that a run continues. Throws `RUN_NOT_FOUND` if one is gone.
 * Turns from before the last change of model, instruction or tools lose the provider's own form.
 */
export async function transcriptBefore(runs: Runs, run: Run): Promise<Message[]> {
  if (!isAgentRun(run.start.type)) return [];
  const parts: (readonly Message[])[] = [];
  let hasChanged = false;
  for (let later = run, id = modelCallOf(run).continues; id !== undefined;) {
    const earlier = await runs.continuedBy(later, id);
    if (!earlier)
      throw new PawlError('RUN_NOT_FOUND', `The conversation continues run ${id}, whose journal is gone.`);
    const { request, continues } = modelCallOf(earlier);
    hasChanged ||= preambleOf(earlier) !== preambleOf(later);
    parts.push(hasChanged ? request.messages.map(portable) : request.messages);
    [later, id] = [earlier, continues];
  }
  return parts.reverse().flat();
}

/** All that a run's requests hold before their messages, as text that can be compared. */
function preambleOf(run: Run): string {
  let preamble = preambles.get(run);
  if (preamble === undefined) {
    const { target, system, tools } = modelCallOf(run).request;
    preamble = JSON.stringify([target, system, tools]);
    preambles.set(run, preamble);
  }
  return preamble;
}
