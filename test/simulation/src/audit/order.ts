import type { Dispatch } from '@pawl/ports';
import { attemptIn, type Evidence, type ScriptedEvidence } from './evidence.ts';

export function* recordedBeforeDispatch(evidence: Evidence): Iterable<string> {
  const { witness, chronicle } = evidence;
  for (const { tick, dispatch } of witness.dispatches) {
    const effect = effectOf(dispatch);
    if (!effect) continue;
    const { runId, effectId, attempt } = effect;
    if ((chronicle.histories.get(runId)?.attempted(effectId, attempt) ?? Infinity) > tick)
      yield `Attempt ${attempt} at ${runId}.${effectId} was dispatched unrecorded.`;
  }
  for (const { tick, run, refusal } of witness.answers) {
    const ending = chronicle.histories.get(run.id)?.ending;
    if (!refusal && (!ending || ending.tick > tick))
      yield `${run.id} was answered before its end was recorded.`;
  }
}

function effectOf(dispatch: Dispatch): ReturnType<typeof attemptIn> | undefined {
  if (dispatch.kind === 'timer') return dispatch.dueAt === undefined ? undefined : attemptIn(dispatch.key);
  if (dispatch.kind !== 'job') return undefined;
  if (/^(model|tool)\./.test(dispatch.queue)) return attemptIn(dispatch.key);
  const [, runId, effectId] = /^(.+)~(\w+)\.start$/.exec(dispatch.key) ?? [];
  return runId && effectId ? { runId, effectId, attempt: 1 } : undefined;
}

export function* conversationsKeepOrder({ plan, chronicle, witness }: ScriptedEvidence): Iterable<string> {
  for (const thread of plan.threads) {
    const histories = thread.flatMap(({ id }) => chronicle.histories.get(id) ?? []);
    for (const [place, history] of histories.entries()) {
      const [floor] = history.all('resource.updated');
      const ahead = histories.slice(0, place);
      const overtaken = floor && ahead.find(({ ending }) => !ending || ending.tick > floor.tick);
      if (overtaken) yield `${history.id} began before ${overtaken.id}, which was accepted first, had ended.`;

      // However a run ended, it is part of the transcript if it had its turn.
      const expected = ahead
        .filter((run) => run.all('resource.updated').length > 0)
        .map(({ label }) => label);
      for (const { earlier } of witness.modelCalls.filter(({ runId }) => runId === history.id)) {
        if (earlier.join() !== expected.join())
          yield `${history.id} continued [${earlier.join()}], not [${expected.join()}].`;
      }
    }
  }
}
