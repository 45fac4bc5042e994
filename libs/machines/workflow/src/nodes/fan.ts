import { PawlError, type Failure, type Json, type JsonObject } from '@pawl/kernel';
import { awaitsSteps, stepsLeft } from '../budget.ts';
import { MOST } from '../graph/graph.ts';
import { leavesOf, type Fan, type Frame, type Return } from '../state.ts';
import type { WorkflowDecisionBuilder } from '../decision-builder.ts';
import { marker, type Visit } from '../visit.ts';

/** How a node runs graphs side by side, each in a frame of its own. */
export interface FanPlan {
  readonly total: number;
  readonly width: number;
  readonly failFast: boolean;
  /** A slot's name in its frame's id, the path from the node to its graph, and what its board gains. No `seeds` is an empty board. */
  frameAt(slot: number): { name: string | number; path: string[]; seeds?: JsonObject };
}

const DROPPED: Return = {
  result: null,
  error: { code: 'RUN_CANCELLED', message: 'It was given up, because another failed.' },
};

export function fanOut(visit: Visit, items?: readonly Json[]): void {
  visit.wait({ on: 'fan', effects: [], items, returns: [], bytes: 0 });
}

export function fanOf({ frame: { doing } }: Visit): Fan {
  if (doing?.on !== 'fan') throw new Error('The frame has not fanned out.');
  return doing;
}

/**
 * Starts the next frame if there is a lane for it. Once the fan is over, gives the returns of the frames that
 * were started, and the first error among them. Throws `VALUE_TOO_LARGE` as soon as the results outgrow the board.
 */
export function advanceFan(visit: Visit, plan: FanPlan): { returns: Return[]; error?: Failure } | undefined {
  const { builder, frame, node } = visit;
  const { returns, bytes } = fanOf(visit);
  const running = builder.state.frames.filter(({ parent }) => parent === frame.id);
  const error = returns.find((each) => each?.error)?.error;

  if (bytes > MOST.valueBytes && node.writes !== undefined) {
    for (const child of running) drop(builder, child);
    throw new PawlError('VALUE_TOO_LARGE', `The results are larger than ${MOST.valueBytes} bytes.`);
  }
  if ((error && plan.failFast) || (returns.length === plan.total && running.length === 0)) {
    for (const child of running) drop(builder, child);
    return { returns: returns.map((each) => each ?? DROPPED), error };
  }

  const hasLane =
    running.length === 0 || (running.length < plan.width && leavesOf(builder.state).length < MOST.lanes);
  if (returns.length < plan.total && hasLane) {
    const { name, path, seeds } = plan.frameAt(returns.length);
    // An item or a branch costs a step.
    if (seeds && stepsLeft(builder) < 1) {
      if (running.length === 0 && !awaitsSteps(builder)) visit.endIfExhausted();
      return undefined;
    }
    const id = `${frame.id}/${escaped(frame.cursor)}[${escaped(String(name))}]`;
    builder.record({
      type: 'workflow.branched',
      data: { frame: id, parent: frame.id, path: [...frame.path, 'nodes', frame.cursor, ...path], seeds },
    });
  }
  return undefined;
}

/** A graph's result or, if it did not complete, a marker that says which one it was. */
export function slotOf({ result, error }: Return, which: JsonObject): Json {
  return error ? { ...which, ...marker(error), ...(result !== null && { result }) } : result;
}

/** A name with brackets could otherwise spell the id of another frame. */
function escaped(name: string): string {
  return name.replace(/[[\]\\]/g, '\\$&');
}

function drop(builder: WorkflowDecisionBuilder, frame: Frame): void {
  for (const child of builder.state.frames.filter(({ parent }) => parent === frame.id)) drop(builder, child);
  builder.withdraw(frame);
  builder.record({ type: 'workflow.dropped', data: { frame: frame.id } });
}
