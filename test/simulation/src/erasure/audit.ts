import type { Check, ScriptedEvidence } from '../audit/evidence.ts';
import type { History } from '../audit/history.ts';
import { takenAt } from '../audit/holds.ts';
import { holdings } from './holdings.ts';
import { mayErase, mustErase, rootIdOf } from './reach.ts';

export interface ErasureEvidence extends ScriptedEvidence {
  /** Whether every request was answered, and the log of pending erasures was then empty. */
  readonly allFinished: boolean;
}

export const NOTHING_REMAINS = 'nothing of an erased run is left';

export const ERASURE_INVARIANTS: Readonly<Record<string, Check<ErasureEvidence>>> = {
  'every accepted erasure finishes': ({ allFinished }) => (allFinished ? [] : ['One is still pending.']),
  'no erased run comes back': nothingComesBack,
  [NOTHING_REMAINS]: nothingRemains,
  'no call begins after its run is reported erased': noCallAfterTheReport,
  'an erasure takes only what it covers': othersAreSpared,
};

function* nothingComesBack({ witness }: ErasureEvidence): Iterable<string> {
  for (const { log, tick } of witness.retirements.filter(({ log }) => log.startsWith('run.'))) {
    const writes = witness.appends.filter((append) => append.log === log);
    if (writes.some((append) => append.tick < tick) && writes.some((append) => append.tick > tick))
      yield `${log} was written again after it had been erased.`;
  }
}

function* nothingRemains(evidence: ErasureEvidence): Iterable<string> {
  const held = holdings(evidence);
  for (const erasure of evidence.witness.erasures.filter(({ status }) => status)) {
    const roots = mustErase(erasure, evidence);
    const name = `the erasure of ${JSON.stringify(erasure.subject)}`;
    if (roots.size > 0) evidence.trace.count(`erasure by ${Object.keys(erasure.subject).join()}`);
    for (const { runId, what } of held)
      if (roots.has(rootIdOf(runId))) yield `${what} of ${runId} outlasted ${name}.`;
    for (const { runId, what } of erasure.report?.held ?? [])
      if (roots.has(rootIdOf(runId))) yield `${what} of ${runId} was there when ${name} was reported done.`;
  }
}

/** A worker that had the job in hand while the run was live may have checked, and then stood still for any time. */
function* noCallAfterTheReport(evidence: ErasureEvidence): Iterable<string> {
  const { witness, chronicle } = evidence;
  for (const erasure of witness.erasures.filter(({ report }) => report)) {
    const roots = mustErase(erasure, evidence);
    for (const call of [...witness.modelCalls, ...witness.toolCalls]) {
      if (!roots.has(rootIdOf(call.runId)) || call.tick < (erasure.report?.tick ?? Infinity)) continue;
      if (takenAt(witness, call) > (chronicle.histories.get(call.runId)?.ending?.tick ?? 0))
        yield `${call.process} called ${call.runId}.${call.effectId}.`;
    }
  }
}

/** The scripts and plots judge how the spared runs end. */
function* othersAreSpared(evidence: ErasureEvidence): Iterable<string> {
  const { witness, chronicle, trace } = evidence;
  const covered = mayErase(evidence);
  for (const history of chronicle.all) {
    const { id } = history;
    if (!witness.hasExpired(id)) trace.count('run that erasures spared');
    else if (!covered.has(rootIdOf(id))) yield `${id} was erased, and nobody asked for that.`;
    else trace.count(`erased ${kindOf(history)}`);
  }
}

function kindOf(history: History): string {
  const { start, end } = history.run;
  if (start.parent) return 'child';
  if (start.fork) return 'fork';
  if (end?.type !== 'run.cancelled') return 'run that had ended';
  return history.all('call.paused').length > history.all('call.resumed').length ? 'paused run' : 'live run';
}
