import { Meter } from '@pawl/expressions';
import { PawlError } from '@pawl/kernel';
import { applicableIn } from './discretion.ts';
import { storeOutputs } from './results.ts';
import { nextSatisfiedCriterion, type SatisfiedCriterion } from './sentries.ts';
import {
  childrenOf,
  hasEnded,
  instanceOf,
  isSettled,
  itemOf,
  ROOT,
  type Case,
  type Instance,
} from './state.ts';
import type { CaseDecisionBuilder } from './decision-builder.ts';
import { armTimer } from './timers.ts';
import { complete, isRepeated, move, plan, terminate } from './transitions.ts';
import { activate } from './work.ts';

const STEPS_PER_DECISION = 250;
const MOST_PAUSES = 40;

/**
 * Takes every transition that is due. A plan can move for a long time without waiting for anything,
 * so after a bounded effort the run sets a timer for now, which lets other runs have the reducer.
 */
export function advance(builder: CaseDecisionBuilder, pauses = 0): void {
  for (; !builder.isPauseDue; builder.effort += 1 / STEPS_PER_DECISION + builder.meter.used) {
    builder.meter = new Meter();
    if (step(builder)) continue;
    finish(builder);
    return;
  }
  const { pause, open, moves } = builder.state;
  if (pause && open.includes(pause.timer)) return;
  if (pauses >= MOST_PAUSES) {
    throw new PawlError(
      'CASE_LOOP',
      'The plan keeps moving and waits for nothing. Give its repetition rules an end.',
    );
  }
  const timer = `p${builder.now.run.seq}m${moves}`;
  builder.record({ type: 'case.paused', data: { timer, inRow: pauses + 1 } });
  builder.armPause(timer);
}

/** Whether a person may complete the stage: nothing in it is active, and nothing required is left. */
export function isCompletable(state: Case, stage: Instance): boolean {
  const isAwaited = (each: Instance): boolean =>
    each.stage === stage.id && !isSettled(each) && (each.state === 'active' || each.required);
  return !state.instances.some(isAwaited) && !hasUnhandledHumanFault(state, stage);
}

/**
 * Whether a human task of the stage has failed, and nothing has taken that up. Were the stage to complete, what
 * follows it would run as if the person had been asked. Nothing follows the plan model, whose run fails instead.
 */
function hasUnhandledHumanFault(state: Case, stage: Instance): boolean {
  if (!state.safeguards || stage.id === ROOT) return false;
  return childrenOf(state, stage).some(
    ({ item, state: itemState }) =>
      itemState === 'failed' &&
      itemOf(state, item).kind === 'humanTask' &&
      state.faults.some((fault) => fault.item === item),
  );
}

function step(builder: CaseDecisionBuilder): boolean {
  const opening = nextSatisfiedCriterion(builder);
  if (opening?.way === 'entry') enter(builder, opening);
  else if (opening)
    terminate(
      builder,
      opening.instance,
      opening.instance.id === ROOT ? 'terminate' : 'exit',
      opening.grounds,
    );
  if (opening) return true;

  const done = builder.state.instances.findLast((instance) => isDone(builder, instance));
  if (done) complete(builder, done);
  return done !== undefined;
}

function enter(builder: CaseDecisionBuilder, { instance, grounds, since }: SatisfiedCriterion): void {
  const item = builder.item(instance);
  if (item.kind === 'timerEventListener') {
    armTimer(builder, instance, item);
    return;
  }
  // The next instance is there first, so that it misses no event. Nobody has to wait for an event that may never come.
  if (since !== undefined && isRepeated(builder, item)) {
    plan(builder, instance.stage, [item.id], { required: false });
  }
  if (item.kind === 'milestone') {
    storeOutputs(builder, item, null, grounds.cause);
    complete(builder, instance, {}, grounds);
  } else if (!instance.summons && builder.holds(item, item.manualActivation, grounds.cause))
    move(builder, instance, 'enable', grounds);
  else activate(builder, instance, 'start', grounds);
}

function isDone(builder: CaseDecisionBuilder, stage: Instance): boolean {
  if (stage.state !== 'active') return false;
  const item = builder.item(stage);
  if (item.kind !== 'stage' || !isCompletable(builder.state, stage)) return false;
  if (item.autoComplete) return true;
  return childrenOf(builder.state, stage).every(isSettled) && applicableIn(builder, stage).length === 0;
}

/** The run outlasts its plan until the work of non-blocking tasks is done, which its end would cancel. */
function finish(builder: CaseDecisionBuilder): void {
  const { open, faults, variables } = builder.state;
  const root = instanceOf(builder.state, ROOT);
  if (!root || !hasEnded(root) || open.length > 0) {
    for (const { item, code } of faults)
      builder.warn(`${item} failed with ${code}, and no sentry took that up.`);
    return;
  }
  const [uncaught] = faults;
  if (!uncaught) {
    builder.record({ type: 'run.completed', data: { output: variables } });
    return;
  }
  const { item, ...error } = uncaught;
  builder.record({
    type: 'run.failed',
    data: { error: { ...error, message: `${item} failed: ${error.message}` } },
  });
}
