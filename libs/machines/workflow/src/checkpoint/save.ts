import { isJsonObject, jsonSize, LIMITS, type Failure, type Json, type JsonObject } from '@pawl/kernel';
import { tokensSpent } from '../budget.ts';
import { endRun } from '../ending.ts';
import type { CheckpointPolicy } from '../graph/graph.ts';
import type { Settled } from '../nodes/kind.ts';
import { boardOf, frameOf, MAIN, nodeOf, type Activity } from '../state.ts';
import type { Stride } from '../stride.ts';
import { keyPrefixOf } from './call-key.ts';
import { envelopeIn, stateTool, type Envelope } from './envelope.ts';
import { obstacleTo } from './tool.ts';

/** A server that does not answer in this time has failed, so that `on_error` decides and no incident holds the run. */
const PATIENCE_MS = 10_000;
const ALWAYS_BEFORE = ['wait', 'human', 'halt'];

/** Writes an envelope before the main frame enters its next node, and says whether it did. The node waits for the answer. */
export function saveIfDue(stride: Stride): boolean {
  const { state, now } = stride;
  const { checkpoint } = state.setup.graph;
  const frame = frameOf(state, MAIN);
  if (!checkpoint || state.saved === state.superstep) return false;
  const periodic = state.superstep > 0 && state.superstep % (checkpoint.every ?? 1) === 0;
  if (!periodic && !ALWAYS_BEFORE.includes(nodeOf(state, frame)?.kind ?? '')) return false;

  const envelope = {
    v: 1,
    seq: seqOf(stride),
    workflow_hash: state.setup.hash,
    state: {
      cursor: frame.cursor,
      blackboard: boardOf(state, frame),
      budget: { steps: state.steps, tokens: tokensSpent(stride) },
      visits: Object.fromEntries(Object.entries(frame.visits).map(([node, { count }]) => [node, count])),
    },
    ts_ms: now.at,
    run_id: now.run.start.id,
  } satisfies Envelope;
  if (jsonSize(envelope, LIMITS.valueBytes) > LIMITS.valueBytes) {
    failed(stride, {
      code: 'VALUE_TOO_LARGE',
      message: `The board is larger than ${LIMITS.valueBytes} bytes.`,
    });
  } else call(stride, 'put', { state: envelope }, { on: 'save', effects: [] });
  return true;
}

export function saved(stride: Stride, settled: Settled): void {
  const answer = answerOf(stride, settled);
  if (answer === undefined || settled.effect.kind !== 'tool') return;
  const { seq, ts_ms, run_id } = settled.effect.args.state as Envelope;
  const envelope = { seq, ts_ms, run_id };
  if (!isJsonObject(answer) || answer.ok !== false) done(stride, { key: keyPrefixOf(envelope) });
  else if (answer.latest !== seqOf(stride)) splitBrain(stride);
  // A put that was made again after a crash is refused because of its own first attempt.
  else call(stride, 'get', {}, { on: 'verify', effects: [], envelope });
}

export function verified(
  stride: Stride,
  { effect, outcome }: Settled,
  mine: Pick<Envelope, 'seq' | 'ts_ms' | 'run_id'>,
): void {
  const stored = effect.kind === 'tool' && outcome.ok ? envelopeIn(outcome.value as Json) : undefined;
  if (stored && stored.run_id === mine.run_id && stored.ts_ms === mine.ts_ms)
    done(stride, { key: keyPrefixOf(mine) });
  else splitBrain(stride);
}

/** Counts from 1, also for a graph that waits at its very start. */
function seqOf({ state }: Stride): number {
  return Math.max(state.superstep, 1);
}

function policyOf({ state }: Stride): CheckpointPolicy {
  const { checkpoint = { server: '', key: '' } } = state.setup.graph;
  return checkpoint;
}

function keyOf(stride: Stride): string {
  return policyOf(stride).key.replaceAll('{run_id}', stride.now.run.start.id);
}

function call(stride: Stride, operation: 'put' | 'get', more: JsonObject, doing: Activity): void {
  const tool = stateTool(policyOf(stride), operation);
  const args = { key: keyOf(stride), seq: seqOf(stride), ...more };
  const obstacle = obstacleTo(stride, tool, args);
  if (obstacle) {
    if (operation === 'get') splitBrain(stride);
    else failed(stride, obstacle);
    return;
  }
  stride.withdraw(frameOf(stride.state, MAIN));
  const effects = [stride.request('tool.requested', { tool, args }), stride.timer(PATIENCE_MS)];
  stride.record({ type: 'workflow.waiting', data: { frame: MAIN, doing: { ...doing, effects } } });
}

/** Gives nothing if the write has failed, which is then dealt with. A refusal counts even if it is marked as an error. */
function answerOf(stride: Stride, { effect, outcome }: Settled): Json | undefined {
  if (!outcome.ok && isJsonObject(outcome.output) && outcome.output.latest !== undefined)
    return { ...outcome.output, ok: false };
  if (!outcome.ok) failed(stride, outcome.error);
  else if (effect.kind === 'timer')
    failed(stride, { code: 'TOOL_TIMEOUT', message: `The server gave no answer in ${PATIENCE_MS} ms.` });
  else return outcome.value as Json;
  return undefined;
}

function done(stride: Stride, outcome: { key?: string; error?: Failure }): void {
  stride.withdraw(frameOf(stride.state, MAIN));
  stride.record({ type: 'workflow.checkpointed', data: { seq: seqOf(stride), ...outcome } });
}

function failed(stride: Stride, error: Failure): void {
  done(stride, { error });
  if (policyOf(stride).on_error === 'halt') {
    endRun(stride, {
      status: 'crashed',
      reason: `checkpoint: ${keyOf(stride)} could not be written: ${error.message}`,
    });
  } else stride.warn('A checkpoint could not be written. The event workflow.checkpointed says why.');
}

function splitBrain(stride: Stride): void {
  const reason = `checkpoint: the server refused ${keyOf(stride)}@${seqOf(stride)}, so another run writes to that key.`;
  endRun(stride, { status: 'crashed', reason });
}
