import { nothingEntersAFullStore, refusedStartsLeaveNoRun } from './admission.ts';
import { callersAreAnswered } from './answers.ts';
import { gatesHold, noBlindRepeat, noCallAfterItsResult, repeatsKeepTheirKey } from './calls.ts';
import { decisionsAreGenuine } from './decisions.ts';
import { runsEnd } from './endings.ts';
import type { Check, ScriptedEvidence } from './evidence.ts';
import { nothingExpiresEarly, nothingOutlastsRetention } from './expiry.ts';
import { noCallBelowAnEndedRun, nothingPausedBegins } from './holds.ts';
import { conversationsKeepOrder, recordedBeforeDispatch } from './order.ts';
import { outcomesFollowScripts } from './outcomes.ts';
import { outcomesFollowPlots } from './plots.ts';
import { childrenEndWithParents, indexMatchesJournals, journalsReplay, nothingIsLeft } from './remains.ts';

export interface Violation {
  readonly invariant: string;
  readonly detail: string;
}

const EXPLAINED: Readonly<Record<string, Check>> = {
  'every error comes from an injected fault': ({ witness }) => witness.surprises,
};

/** What must hold for any workload, once the faults are over and all has come to rest. */
export const INVARIANTS: Readonly<Record<string, Check>> = {
  'every run ends, and is cancelled only on request': runsEnd,
  'an effect is recorded before it is dispatched': recordedBeforeDispatch,
  'children end with their parents': childrenEndWithParents,
  'no job, timer or task is left': nothingIsLeft,
  'the index matches the journals': indexMatchesJournals,
  'every journal replays': journalsReplay,
  'a refused start leaves no run': refusedStartsLeaveNoRun,
  'no run enters a store that is known to be full': nothingEntersAFullStore,
  ...EXPLAINED,
};

/** What must also hold for scripted runs, whether or not some are erased. */
export const RUN_INVARIANTS: Readonly<Record<string, Check<ScriptedEvidence>>> = {
  'every agent ends as its script implies': outcomesFollowScripts,
  'every plotted run ends as its plot implies': outcomesFollowPlots,
  'no call starts after its result': noCallAfterItsResult,
  'no paused call begins': nothingPausedBegins,
  'no call begins below a run that has ended': noCallBelowAnEndedRun,
  'a repeat keeps its key': repeatsKeepTheirKey,
  'a call that must not repeat never does so unasked': noBlindRepeat,
  'no gated call runs unapproved': gatesHold,
  'a decision is recorded as it was made': decisionsAreGenuine,
};

/** What must also hold for the scripted workload. */
export const SCRIPTED_INVARIANTS: Readonly<Record<string, Check<ScriptedEvidence>>> = {
  ...RUN_INVARIANTS,
  'every caller is answered': callersAreAnswered,
  'a conversation keeps its order': conversationsKeepOrder,
};

/** What must hold once every run has had time to expire. */
export const AFTER_EXPIRY: Readonly<Record<string, Check>> = {
  'nothing expires early': nothingExpiresEarly,
  'nothing outlasts the retention': nothingOutlastsRetention,
  ...EXPLAINED,
};

/** The first breach of each invariant. */
export function audit<Given>(
  invariants: Readonly<Record<string, Check<Given>>>,
  evidence: Given,
): Violation[] {
  return Object.entries(invariants).flatMap(([invariant, check]) => {
    const [detail] = check(evidence);
    return detail === undefined ? [] : [{ invariant, detail }];
  });
}
