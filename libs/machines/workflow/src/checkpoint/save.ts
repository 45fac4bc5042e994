import { isJsonObject, jsonSize, LIMITS, type Failure, type Json, type JsonObject } from '@pawl/kernel';
import { tokensSpent } from '../budget.ts';
import { endRun } from '../ending.ts';
import type { CheckpointPolicy } from '../graph/graph.ts';
import type { Settled } from '../nodes/kind.ts';
import { boardOf, frameOf, MAIN, nodeOf, type Activity } from '../state.ts';
import type { WorkflowDecisionBuilder } from '../decision-builder.ts';
import { keyPrefixOf } from './call-key.ts';
import { envelopeIn, stateTool, type Envelope } from './envelope.ts';
import { checkpointCallRefusal } from './tool.ts';

/** A server that does not answer in this time has failed, so that `on_error` decides and no incident holds the run. */
const SAVE_TIMEOUT_MS = 10_000;
const ALWAYS_BEFORE = ['wait', 'human', 'halt'];

/** Writes an envelope before the main frame enters its next node, and says whether it did. The node waits for the answer. */
export function saveIfDue(builder: WorkflowDecisionBuilder): boolean {
  const { state, now } = builder;
  const { checkpoint } = state.setup.graph;
  const frame = frameOf(state, MAIN);
  if (!checkpoint || state.saved === state.superstep) return false;
  const periodic = state.superstep > 0 && state.superstep % (checkpoint.every ?? 1) === 0;
  if (!periodic && !ALWAYS_BEFORE.includes(nodeOf(state, frame)?.kind ?? '')) return false;

  const envelope = {
    v: 1,
    seq: seqOf(builder),
    workflow_hash: state.setup.hash,
    state: {
      cursor: frame.cursor,
      blackboard: boardOf(state, frame),
      budget: { steps: state.steps, tokens: tokensSpent(builder) },
      visits: Object.fromEntries(Object.entries(frame.visits).map(([node, { count }]) => [node, count])),
    },
    ts_ms: now.at,
    run_id: now.run.start.id,
  } satisfies Envelope;
  if (jsonSize(envelope, LIMITS.valueBytes) > LIMITS.valueBytes) {
    failed(builder, {
      code: 'VALUE_TOO_LARGE',
      message: `The board is larger than ${LIMITS.valueBytes} bytes.`,
    });
  } else call(builder, 'put', { state: envelope }, { on: 'save', effects: [] });
  return true;
}

export function saved(builder: WorkflowDecisionBuilder, settled: Settled): void {
  const answer = answerOf(builder, settled);
  if (answer === undefined || settled.effect.kind !== 'tool') return;
  const { seq, ts_ms, run_id } = settled.effect.args.state as Envelope;
  const envelope = { seq, ts_ms, run_id };
  if (!isJsonObject(answer) || answer.ok !== false) done(builder, { key: keyPrefixOf(envelope) });
  else if (answer.latest !== seqOf(builder)) splitBrain(builder);
  // A put that was made again after a crash is refused because of its own first attempt.
  else call(builder, 'get', {}, { on: 'verify', effects: [], envelope });
}

export function verified(
  builder: WorkflowDecisionBuilder,
  { effect, outcome }: Settled,
  mine: Pick<Envelope, 'seq' | 'ts_ms' | 'run_id'>,
): void {
  const stored = effect.kind === 'tool' && outcome.ok ? envelopeIn(outcome.value as Json) : undefined;
  if (stored && stored.run_id === mine.run_id && stored.ts_ms === mine.ts_ms)
    done(builder, { key: keyPrefixOf(mine) });
  else splitBrain(builder);
}

/** Counts from 1, also for a graph that waits at its very start. */
function seqOf({ state }: WorkflowDecisionBuilder): number {
  return Math.max(state.superstep, 1);
}

function policyOf({ state }: WorkflowDecisionBuilder): CheckpointPolicy {
  const { checkpoint = { server: '', key: '' } } = state.setup.graph;
  return checkpoint;
}

function keyOf(builder: WorkflowDecisionBuilder): string {
  return policyOf(builder).key.replaceAll('{run_id}', builder.now.run.start.id);
}

function call(
  builder: WorkflowDecisionBuilder,
  operation: 'put' | 'get',
  more: JsonObject,
  doing: Activity,
): void {
  const tool = stateTool(policyOf(builder), operation);
  const args = { key: keyOf(builder), seq: seqOf(builder), ...more };
  const obstacle = checkpointCallRefusal(builder, tool, args);
  if (obstacle) {
    if (operation === 'get') splitBrain(builder);
    else failed(builder, obstacle);
    return;
  }
  builder.withdraw(frameOf(builder.state, MAIN));
  const effects = [builder.request('tool.requested', { tool, args }), builder.timer(SAVE_TIMEOUT_MS)];
  builder.record({ type: 'workflow.waiting', data: { frame: MAIN, doing: { ...doing, effects } } });
}

/** Gives nothing if the write has failed, which is then dealt with. A refusal counts even if it is marked as an error. */
function answerOf(builder: WorkflowDecisionBuilder, { effect, outcome }: Settled): Json | undefined {
  if (!outcome.ok && isJsonObject(outcome.output) && outcome.output.latest !== undefined)
    return { ...outcome.output, ok: false };
  if (!outcome.ok) failed(builder, outcome.error);
  else if (effect.kind === 'timer')
    failed(builder, { code: 'TOOL_TIMEOUT', message: `The server gave no answer in ${SAVE_TIMEOUT_MS} ms.` });
  else return outcome.value as Json;
  return undefined;
}

function done(builder: WorkflowDecisionBuilder, outcome: { key?: string; error?: Failure }): void {
  builder.withdraw(frameOf(builder.state, MAIN));
  builder.record({ type: 'workflow.checkpointed', data: { seq: seqOf(builder), ...outcome } });
}

function failed(builder: WorkflowDecisionBuilder, error: Failure): void {
  done(builder, { error });
  if (policyOf(builder).on_error === 'halt') {
    endRun(builder, {
      status: 'crashed',
      reason: `checkpoint: ${keyOf(builder)} could not be written: ${error.message}`,
    });
  } else builder.warn('A checkpoint could not be written. The event workflow.checkpointed says why.');
}

function splitBrain(builder: WorkflowDecisionBuilder): void {
  const reason = `checkpoint: the server refused ${keyOf(builder)}@${seqOf(builder)}, so another run writes to that key.`;
  endRun(builder, { status: 'crashed', reason });
}
