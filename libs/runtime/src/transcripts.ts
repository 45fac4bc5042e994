import { PawlError, type Message, type ModelCall, type Run } from '@pawl/kernel';
import { MACHINES } from './machines.ts';
import type { Runs } from './runs.ts';

export function modelCallOf(run: Run, effectId = ''): ModelCall {
  return MACHINES[run.start.type].modelCall(run.state, effectId);
}

/** The transcript of a finished run and of those that it continues. Throws `RUN_NOT_FOUND` if one is gone. */
export async function transcriptThrough(runs: Runs, runId: string | undefined): Promise<Message[]> {
  const parts: (readonly Message[])[] = [];
  for (let id = runId; id !== undefined;) {
    const run = await runs.load(id);
    if (!run)
      throw new PawlError('RUN_NOT_FOUND', `The conversation continues run ${id}, whose journal is gone.`);
    const { request, continues } = modelCallOf(run);
    parts.push(request.messages);
    id = continues;
  }
  return parts.reverse().flat();
}
