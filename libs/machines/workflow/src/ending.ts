import { cut, jsonSize, LIMITS, type Failure, type Json, type JsonObject } from '@pawl/kernel';
import { tokensSpent } from './budget.ts';
import { MOST } from './graph/graph.ts';
import { MAIN, type Frame } from './state.ts';
import type { WorkflowDecisionBuilder } from './decision-builder.ts';

export const HALT_STATUSES = [
  'completed',
  'refused',
  'exhausted_steps',
  'exhausted_tokens',
  'deadline',
  'stalled',
  'loop_detected',
  'cancelled',
  'crashed',
] as const;

export interface End {
  readonly status: 'completed' | 'halted' | 'exhausted' | 'loop_detected' | 'stalled' | 'crashed';
  readonly reason?: string;
  /** What its author, or a refused resume, halted it with. */
  readonly halt?: (typeof HALT_STATUSES)[number];
  readonly result?: Json;
}

export const REFUSED: End = { status: 'halted', halt: 'refused' };

export interface WorkflowOutput extends JsonObject {
  readonly workflow_status: End['status'];
  readonly halt_status?: End['halt'];
  readonly reason: string | null;
  readonly steps: number;
  readonly tokens: number;
  readonly result: Json;
}

/** Ends the whole run, from whichever frame. `error` replaces the one that follows from the status. */
export function endRun(builder: WorkflowDecisionBuilder, end: End, error = failureOf(end)): void {
  const output: WorkflowOutput = {
    workflow_status: end.status,
    halt_status: end.halt,
    reason: error?.message ?? null,
    steps: builder.state.steps,
    tokens: tokensSpent(builder),
    result: end.result ?? null,
  };
  builder.record(
    error ? { type: 'run.failed', data: { error, output } } : { type: 'run.completed', data: { output } },
  );
}

/** Ends one graph. The main frame's end is the run's. */
export function endFrame(builder: WorkflowDecisionBuilder, frame: Frame, end: End): void {
  if (frame.id === MAIN) {
    endRun(builder, end);
    return;
  }
  const { result = null } = end;
  const bytes = jsonSize(result, MOST.valueBytes);
  builder.effort += bytes / (4 * MOST.valueBytes);
  builder.record({
    type: 'workflow.returned',
    data: { frame: frame.id, result, error: failureOf(end), bytes },
  });
}

/** Where a frame is, worded for the message that says why a run ended. */
export function placeOf({ id, cursor }: Frame): string {
  return `node ${JSON.stringify(cursor)}${id === MAIN ? '' : ` of ${id}`}`;
}

function failureOf({ status, reason = status, halt }: End): Failure | undefined {
  if (status === 'completed') return undefined;
  return { code: `WORKFLOW_${status.toUpperCase()}`, message: cut(reason, LIMITS.errorChars), reason: halt };
}
