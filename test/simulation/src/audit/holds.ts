import { namespaceOf } from '@pawl/kernel';
import { covers } from './calls.ts';
import type { ScriptedEvidence } from './evidence.ts';
import type { CallSeen, Witness } from './witness.ts';

/** A worker that had the job in hand before the pause was confirmed may have checked too early. No other has an excuse. */
export function* nothingPausedBegins({ witness, plan }: ScriptedEvidence): Iterable<string> {
  const calls = [
    ...witness.modelCalls.map((call) => ({ call, callees: ['provider:openai'] })),
    ...witness.toolCalls.map((call) => {
      const { tool } = plan.scripts.step(call.label);
      return { call, callees: [tool, namespaceOf(tool)] };
    }),
  ];
  for (const { call, callees } of calls) {
    const targets = [...callees, `run:${call.runId.replace(/~.*/, '')}`];
    for (const { target, tick, until = Infinity } of witness.pauses) {
      if (targets.includes(target) && call.tick < until && tick < call.tick && tick < takenAt(witness, call))
        yield `${call.process} called ${call.runId}.${call.effectId} while ${target} was paused.`;
    }
  }
}

export function* noCallBelowAnEndedRun({ witness, chronicle }: ScriptedEvidence): Iterable<string> {
  for (const call of [...witness.modelCalls, ...witness.toolCalls]) {
    for (const { id, run, facts } of chronicle.all) {
      if (
        run.end &&
        call.runId.startsWith(`${id}~`) &&
        (facts.at(-1)?.tick ?? Infinity) < takenAt(witness, call)
      )
        yield `${call.process} called ${call.runId}.${call.effectId} after ${id} had ended.`;
    }
  }
}

/** When the worker that made a call took its job. */
export function takenAt({ custodies }: Witness, call: CallSeen): number {
  return Math.min(...custodies.filter((custody) => covers(custody, call)).map(({ tick }) => tick));
}
