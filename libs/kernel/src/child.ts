import type { ChildEffect, Pending } from './effect.ts';
import type { Ending } from './event.ts';
import type { Gate } from './grant.ts';
import { childId } from './ids.ts';
import { sameJson, type Json } from './json.ts';
import { least } from './least.ts';
import type { Outcome } from './outcome.ts';
import { isAgentRun } from './run-type.ts';
import { deadlineOf, rootOf, type Run } from './run.ts';
import { grantOf, type Start } from './start.ts';
import { traceOf, traceUnder } from './trace.ts';
import type { Usage } from './usage.ts';

/** The start of a child. Its context, revision, deadline and inherited gates come from the parent, never from a machine. */
export function childStart(run: Run, child: Pending<ChildEffect>): Start {
  const { id, type, priority, startedBy, confinement, reply, parent } = run.start;
  const { withinMs } = child.grant;
  return {
    id: childId(id, child.id),
    type: child.type,
    input: child.input,
    context: run.context,
    priority,
    startedBy,
    confinement,
    reply,
    trace: traceUnder(traceOf(run.start)),
    parent: {
      ...child.grant,
      gates: distinctGates(grantOf(run.start)?.gates, child.grant.gates, child.gates),
      runId: id,
      effectId: child.id,
      rootId: rootOf(run),
      depth: (parent?.depth ?? 0) + Number(isAgentRun(type)),
      revision: run.revision ?? 0,
      deadlineAt: least(deadlineOf(run), withinMs && child.requestedAt + withinMs),
    },
  };
}

/** The gates of these lists in order, each once. */
export function distinctGates(...lists: (readonly Gate[] | undefined)[]): Gate[] {
  const gates = lists.flatMap((list) => list ?? []);
  return gates.filter((gate, index) => gates.findIndex((other) => sameGate(gate, other)) === index);
}

export function sameGate(a: Gate, b: Gate): boolean {
  return sameJson(a as unknown as Json, b as unknown as Json);
}

/** The outcome that a parent receives when its child ends. */
export function childOutcome(end: Ending, usage: Usage): Outcome {
  switch (end.type) {
    case 'run.completed':
      return { ok: true, value: end.data.output, usage };
    case 'run.failed':
      return { ok: false, error: end.data.error, output: end.data.output, usage };
    case 'run.cancelled':
      return { ok: false, error: { code: 'RUN_CANCELLED', message: 'The child run was cancelled.' }, usage };
  }
}
