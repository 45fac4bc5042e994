import { jsonWithMarkers } from './content.ts';
import type { Pending, ToolEffect } from './effect.ts';
import { cut } from './text.ts';

/** How much of a call's arguments, and of its result, a record keeps. */
const EXCERPT_CHARS = 1000;

/** A tool call of a run that gave no answer of its own, as its ancestors are told of it. */
export interface CallRecord {
  readonly tool: string;
  /** As JSON, cut if it is long. */
  readonly args: string;
  readonly outcome: 'completed' | 'failed' | 'unknown';
  /** The result or the error, as JSON, cut if it is long. */
  readonly result?: string;
  readonly mustNotRepeat?: true;
}

/** Whether a person must agree before the call is made a second time, as far as the run's journal tells. */
export function mustNotRepeat({ claimedBy, doubt, gatedBy }: Pending<ToolEffect>): boolean {
  return (claimedBy ?? doubt ?? gatedBy) !== undefined;
}

export function recordCall(
  call: Pending<ToolEffect>,
  outcome: CallRecord['outcome'],
  result?: unknown,
): CallRecord {
  const excerpt = (value: unknown): string => cut(jsonWithMarkers(value), EXCERPT_CHARS);
  return {
    tool: call.tool,
    args: excerpt(call.args),
    outcome,
    ...(result !== undefined && { result: excerpt(result) }),
    ...(mustNotRepeat(call) && { mustNotRepeat: true }),
  };
}

/**
 * What a run must say when it stops waiting for an effect: each call that must not repeat, and that may have run.
 * `childCalls` are those of a child that ended without an answer.
 */
export function unknownOutcomeWarnings(
  cancelled: Pending | undefined,
  childCalls: readonly CallRecord[] = [],
): string[] {
  const wasDispatched = cancelled?.kind === 'tool' && !cancelled.heldBy && !cancelled.paused;
  return (wasDispatched ? [recordCall(cancelled, 'unknown')] : childCalls)
    .filter((call) => call.outcome === 'unknown' && call.mustNotRepeat)
    .map(
      ({ tool, args }) =>
        `TOOL_OUTCOME_UNKNOWN: A call to ${tool} was stopped with its outcome unknown, so it may have taken effect. Its arguments were ${args}`,
    );
}
