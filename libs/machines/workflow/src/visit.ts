import { Meter } from '@pawl/expressions';
import { cut, LIMITS, own, PawlError, type Failure, type Json, type JsonObject } from '@pawl/kernel';
import { holds } from './board/holds.ts';
import { clamp, reduce } from './board/reduce.ts';
import { resolve } from './board/template.ts';
import { exhaustion } from './budget.ts';
import { endFrame, endRun, placeOf } from './ending.ts';
import { MOST, type Node, type WriteMode } from './graph/graph.ts';
import type { Predicate } from './graph/predicate.ts';
import { boardOf, frameOf, nodeOf, type Activity, type Frame } from './state.ts';
import type { WorkflowDecisionBuilder } from './decision-builder.ts';

/** One decision may handle this much data before it pauses. */
const BYTES_PER_DECISION = 4 * MOST.valueBytes;
/** A person has said that the call is not to be made, or not again. */
const DECIDED = ['AGENT_REJECTED', 'TOOL_OUTCOME_UNKNOWN'];

/** One frame at one node: what that kind of node can see and do. */
export class Visit<N extends Node = Node> {
  readonly node: N;
  /** The node's expressions share one budget. */
  readonly meter = new Meter();
  /** Set by a node that has waited for the world, before it leaves. */
  woke?: true;

  constructor(
    readonly builder: WorkflowDecisionBuilder,
    private readonly id: string,
  ) {
    this.node = nodeOf(builder.state, this.frame) as N;
  }

  get frame(): Frame {
    return frameOf(this.builder.state, this.id);
  }

  get board(): JsonObject {
    return boardOf(this.builder.state, this.frame);
  }

  /** Does some of the node's work. A `PawlError` that it throws takes the `error` edge. */
  attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      this.fail(error.failure);
    }
    this.builder.effort += this.meter.used;
  }

  /** A template's value, if it is no larger than any value may be. */
  resolve(template: Json, what: string): Json {
    const value = resolve(template, this.board);
    this.weigh(value, what, LIMITS.valueBytes);
    return value;
  }

  /** Counts a value against the decision's effort. Throws `VALUE_TOO_LARGE`. */
  weigh(value: Json, what: string, bytes: number = MOST.valueBytes): void {
    const { builder } = this;
    // Charged in full until it proves smaller, since a refusal has read that much.
    builder.effort += bytes / BYTES_PER_DECISION;
    const size = clamp(value, what, bytes);
    builder.effort -= (bytes - size) / BYTES_PER_DECISION;
  }

  wait(doing: Activity): void {
    this.builder.record({ type: 'workflow.waiting', data: { frame: this.id, doing } });
  }

  /** Writes the node's result through its reducer, and leaves. */
  succeed(value: Json, label = 'ok'): void {
    this.write(value, this.node.writes_mode ?? 'overwrite');
    this.leave(label);
  }

  /**
   * Writes the error, or what there is of a result, in place of whatever the key held. A key that collects values
   * keeps them, unless they do not fit its mode.
   */
  fail(error: Failure, result?: Json): void {
    const { builder, frame, node } = this;
    const { writes, writes_mode = 'overwrite' } = node;
    if (writes === undefined || writes_mode === 'overwrite' || error.code === 'WRITE_MISMATCH') {
      this.write(result ?? marker(error), 'overwrite');
    } else {
      builder.record({ type: 'workflow.failed', data: { frame: this.id, error, result } });
      builder.warn(
        `The node ${JSON.stringify(frame.cursor)} failed, and added nothing to ${JSON.stringify(writes)}. The event workflow.failed says why.`,
      );
    }
    this.leave('error', error);
  }

  /** A call or a model has failed. The node's `retry` may make it try again within this visit, under the same `key`. */
  fault(error: Failure, key?: string): void {
    const { builder, node, frame } = this;
    if (DECIDED.includes(error.code) || frame.retries >= (node.retry?.max ?? 0)) {
      this.fail(error);
      return;
    }
    if (this.endIfExhausted()) return;
    builder.record({ type: 'workflow.retried', data: { frame: this.id, error, key } });
    this.wait({ on: 'backoff', effects: [builder.timer(node.retry?.backoff_ms ?? 0)] });
  }

  /** Ends the run if one of its budgets is used up, and says whether it did. */
  endIfExhausted(): boolean {
    const spent = exhaustion(this.builder);
    if (spent) endRun(this.builder, { status: 'exhausted', reason: `${spent}, at ${placeOf(this.frame)}.` });
    return spent !== undefined;
  }

  /** A condition that cannot be worked out is false, and leaves a warning. */
  holds(condition: Predicate, board = this.board): boolean {
    const node = JSON.stringify(this.frame.cursor);
    return holds(condition, board, this.meter, (why) =>
      this.builder.warn(`A condition of the node ${node} counted as false: ${why}.`),
    );
  }

  leave(label: string, error?: Failure): void {
    const to = own(this.node.edges ?? {}, label);
    if (to !== undefined) {
      this.go(label, to);
      return;
    }
    const why = error ? `: ${error.message}` : '.';
    this.builder.withdraw(this.frame);
    endFrame(this.builder, this.frame, {
      status: 'crashed',
      reason: `There is no "${label}" edge from ${placeOf(this.frame)}${why}`,
    });
  }

  go(label: string, to: string): void {
    const { builder, frame, woke } = this;
    builder.withdraw(frame);
    builder.record({ type: 'workflow.left', data: { frame: frame.id, node: frame.cursor, label, to, woke } });
  }

  private write(value: Json, mode: WriteMode): void {
    const key = this.node.writes;
    if (key === undefined) return;
    this.weigh(reduce(mode, own(this.board, key), value), `The value of ${JSON.stringify(key)}`);
    this.builder.record({ type: 'workflow.wrote', data: { frame: this.id, key, mode, value } });
  }
}

/** How an error stands on the board. */
export function marker({ message, code }: Failure): JsonObject {
  return { error: cut(message, LIMITS.errorChars), code };
}
