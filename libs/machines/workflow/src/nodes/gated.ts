import { gateTask, nextGate } from '@pawl/calls';
import {
  grantOf,
  sentBackFailure,
  rejectionFailure,
  type Decision,
  type Gate,
  type JsonObject,
  type Panel,
  type TaskEffect,
} from '@pawl/kernel';
import { endRun, placeOf, REFUSED } from '../ending.ts';
import type { Node } from '../graph/graph.ts';
import type { Visit } from '../visit.ts';
import type { Settled } from './kind.ts';

/** What a node is about to do, as the gates that its run inherited see it. */
export interface Attempt {
  readonly tool: string;
  readonly args: JsonObject;
  /** Who has approved it with these arguments. */
  readonly cleared: readonly Panel[];
}

export function gateOn({ builder }: Visit, { tool, args, cleared }: Attempt): Gate | undefined {
  const { start, context } = builder.now.run;
  return nextGate(grantOf(start)?.gates ?? [], { tool, args, context }, cleared);
}

export function openGateTask(
  visit: Visit,
  gate: Gate,
  { tool, args, cleared }: Attempt,
  schema: JsonObject,
): void {
  const { builder, frame } = visit;
  const payload = { text: `A workflow makes this call at ${placeOf(frame)}.` };
  const task = gateTask(
    gate,
    { kind: 'approval', mode: 'before', call: { tool, args }, schema, payload },
    builder.now.at,
  );
  visit.wait({
    on: 'gate',
    args,
    cleared,
    asking: { groups: gate.groups, required: gate.required },
    effects: [builder.request('task.opened', task)],
  });
}

/** Acts on the end of a gate's task. `goOn` gets the arguments as they were approved. */
export function handleGateDecision<N extends Node>(
  visit: Visit<N>,
  task: TaskEffect,
  outcome: Settled['outcome'],
  goOn: (visit: Visit<N>, args: JsonObject, cleared: readonly Panel[]) => void,
): void {
  const { doing } = visit.frame;
  const decision = outcome.ok ? (outcome.value as Decision) : undefined;
  if (!decision || decision.verdict === 'rejected' || doing?.on !== 'gate') {
    endRun(visit.builder, REFUSED, rejectionFailure(task, decision));
  } else if (decision.verdict === 'revised') visit.fail(sentBackFailure(decision));
  else goOn(visit, doing.args, [...doing.cleared, doing.asking]);
}
