import { isAgentRun, PawlError, type Message, type ModelCall, type Run } from '@pawl/kernel';
import { MACHINES } from './machines.ts';
import type { Runs } from './runs.ts';

export function modelCallOf(run: Run, effectId = ''): ModelCall {
  return MACHINES[run.start.type].modelCall(run.state, effectId);
}

/** The transcript of the finished runs that a run continues. Throws `RUN_NOT_FOUND` if one is gone. */
export async function transcriptBefore(runs: Runs, run: Run): Promise<Message[]> {
  if (!isAgentRun(run.start.type)) return [];
  const parts: (readonly Message[])[] = [];
  for (let later = run, id = modelCallOf(run).continues; id !== undefined;) {
    const earlier = await runs.continuedBy(later, id);
    if (!earlier)
      throw new PawlError('RUN_NOT_FOUND', `The conversation continues run ${id}, whose journal is gone.`);
    const { request, continues } = modelCallOf(earlier);
    parts.push(request.messages);
    [later, id] = [earlier, continues];
  }
  return parts.reverse().flat();
}
