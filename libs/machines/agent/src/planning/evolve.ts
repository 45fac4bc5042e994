import { spawnedAt } from '@pawl/calls';
import type { JsonObject } from '@pawl/kernel';
import { patched, type Graph, type Patch } from '@pawl/workflow';
import { updateCall, finishCall, ownId } from '../update-call.ts';
import type { PlanningEvent } from '../events.ts';
import type { CallOutcome, Loop } from '../state.ts';

/** A graph, a patch and a child's result are each in the journal already, so these events only point at them. */
export function applyPlanningEvent(before: Loop, { type, data }: PlanningEvent): Loop {
  const { id } = data;
  const loop = updateCall(before, ownId, id, () => ({ dispatched: true }));
  const call = loop.calls.find((each) => each.id === id);
  if (!call) return before;
  const outcomeOf = (handle: string): CallOutcome | undefined =>
    loop.spawns.find((spawn) => spawn.id === handle)?.outcome;

  switch (type) {
    case 'agent.defined':
    case 'agent.patched': {
      const { workflowId, notices } = data;
      const earlier = loop.graphs[workflowId];
      const graph = earlier
        ? patched(earlier, call.args.patch as Patch)
        : (call.args.workflow as unknown as Graph);
      const result = { workflow_id: workflowId, ...(notices.length > 0 && { notices: [...notices] }) };
      return finishCall({ ...loop, graphs: { ...loop.graphs, [workflowId]: graph } }, id, { result });
    }
    case 'agent.spawned': {
      const spawns = [...loop.spawns, { id, tool: call.tool, child: call.child }];
      const spawnTimes = spawnedAt(loop.spawnTimes, data.at);
      return finishCall({ ...loop, spawns, spawnTimes }, id, { result: { handle: id } });
    }
    case 'agent.awaited': {
      const outcome = outcomeOf(data.handle);
      if (outcome) return finishCall(loop, id, outcome);
      return updateCall(loop, ownId, id, () => ({ busy: true, awaits: data.handle }));
    }
    case 'agent.polled':
      return finishCall(loop, id, { result: statusOf(outcomeOf(data.handle)) });
  }
}

/** Keeps what a spawned child came to, and gives it to the calls that await it. */
export function spawnEnded(loop: Loop, id: string, outcome: CallOutcome): Loop {
  const spawns = loop.spawns.map((spawn) => (spawn.id === id ? { ...spawn, outcome } : spawn));
  return loop.calls
    .filter((call) => call.awaits === id && !call.outcome)
    .reduce<Loop>((next, call) => finishCall(next, call.id, outcome), { ...loop, spawns });
}

function statusOf(outcome: CallOutcome | undefined): JsonObject {
  if (!outcome) return { status: 'running' };
  if ('result' in outcome) return { status: 'completed', result: outcome.result };
  return {
    status: 'failed',
    error: { ...outcome.error },
    calls: outcome.calls?.map((call) => ({ ...call })),
    result: outcome.output,
  };
}
