import { Meter } from '@pawl/expressions';
import { PawlError } from '@pawl/kernel';
import { applicableIn } from './discretion.ts';
import { keep } from './results.ts';
import { nextOpening, type Opening } from './sentries.ts';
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
import type { Stride } from './stride.ts';
import { arm } from './timers.ts';
import { complete, isRepeated, move, plan, terminate } from './transitions.ts';
import { activate } from './work.ts';

const STEPS_PER_STRIDE = 250;
const MOST_PAUSES = 40;

/**
 * Takes every transition that is due. A plan can move for a long time without waiting for anything,
 * so after a bounded effort the run sets a timer for now, which lets other runs have the reducer.
 */
export function advance(stride: Stride, pauses = 0): void {
  for (; !stride.isPauseDue; stride.effort += 1 / STEPS_PER_STRIDE + stride.meter.used) {
    stride.meter = new Meter();
    if (step(stride)) continue;
    finish(stride);
    return;
  }
  const { pause, open, moves } = stride.state;
  if (pause && open.includes(pause.timer)) return;
  if (pauses >= MOST_PAUSES) {
    throw new PawlError(
      'CASE_LOOP',
      'The plan keeps moving and waits for nothing. Give its repetition rules an end.',
    );
  }
  const timer = `p${stride.now.run.seq}m${moves}`;
  stride.record({ type: 'case.paused', data: { timer, inRow: pauses + 1 } });
  stride.armPause(timer);
}

/** Whether a person may complete the stage: nothing in it is active, and nothing required is left. */
export function isCompletable(state: Case, stage: Instance): boolean {
  const isAwaited = (each: Instance): boolean =>
    each.stage === stage.id && !isSettled(each) && (each.state === 'active' || each.required);
  return !state.instances.some(isAwaited) && !owesQuestion(state, stage);
}

/**
 * Whether a human task of the stage has failed, and nothing has taken that up. Were the stage to complete, what
 * follows it would run as if the person had been asked. Nothing follows the plan model, whose run fails instead.
 */
function owesQuestion(state: Case, stage: Instance): boolean {
  if (!state.safeguards || stage.id === ROOT) return false;
  return childrenOf(state, stage).some(
    ({ item, state: itemState }) =>
      itemState === 'failed' &&
      itemOf(state, item).kind === 'humanTask' &&
      state.faults.some((fault) => fault.item === item),
  );
}

function step(stride: Stride): boolean {
  const opening = nextOpening(stride);
  if (opening?.way === 'entry') enter(stride, opening);
  else if (opening)
    terminate(stride, opening.instance, opening.instance.id === ROOT ? 'terminate' : 'exit', opening.grounds);
  if (opening) return true;

  const done = stride.state.instances.findLast((instance) => isDone(stride, instance));
  if (done) complete(stride, done);
  return done !== undefined;
}

function enter(stride: Stride, { instance, grounds, since }: Opening): void {
  const item = stride.item(instance);
  if (item.kind === 'timerEventListener') {
    arm(stride, instance, item);
    return;
  }
  // The next instance is there first, so that it misses no event. Nobody has to wait for an event that may never come.
  if (since !== undefined && isRepeated(stride, item)) {
    plan(stride, instance.stage, [item.id], { required: false });
  }
  if (item.kind === 'milestone') {
    keep(stride, item, null, grounds.cause);
    complete(stride, instance, {}, grounds);
  } else if (!instance.summons && stride.holds(item, item.manualActivation, grounds.cause))
    move(stride, instance, 'enable', grounds);
  else activate(stride, instance, 'start', grounds);
}

function isDone(stride: Stride, stage: Instance): boolean {
  if (stage.state !== 'active') return false;
  const item = stride.item(stage);
  if (item.kind !== 'stage' || !isCompletable(stride.state, stage)) return false;
  if (item.autoComplete) return true;
  return childrenOf(stride.state, stage).every(isSettled) && applicableIn(stride, stage).length === 0;
}

/** The run outlasts its plan until the work of non-blocking tasks is done, which its end would cancel. */
function finish(stride: Stride): void {
  const { open, faults, variables } = stride.state;
  const root = instanceOf(stride.state, ROOT);
  if (!root || !hasEnded(root) || open.length > 0) {
    for (const { item, code } of faults)
      stride.warn(`${item} failed with ${code}, and no sentry took that up.`);
    return;
  }
  const [uncaught] = faults;
  if (!uncaught) {
    stride.record({ type: 'run.completed', data: { output: variables } });
    return;
  }
  const { item, ...error } = uncaught;
  stride.record({
    type: 'run.failed',
    data: { error: { ...error, message: `${item} failed: ${error.message}` } },
  });
}
