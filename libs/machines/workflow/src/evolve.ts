import { spawnedAt } from '@pawl/calls';
import type { KernelEvent } from '@pawl/kernel';
import type { FrameEvent, WorkflowEvent } from './events.ts';
import { observe } from './evolve-effects.ts';
import { evolveFrame, newFrame } from './evolve-frame.ts';
import { graphAt } from './graph/graph.ts';
import type { WorkflowSetup } from './setup.ts';
import { frameOf, MAIN, type Flow, type Frame, type Return } from './state.ts';

/** How many of a run's latest spawns can be joined after they have ended. */
const MOST_SPAWNS = 1024;

export const INITIAL: Flow = {
  setup: {} as WorkflowSetup,
  base: {},
  frames: [],
  steps: 0,
  wokeAt: 0,
  carriedTokens: 0,
  effects: 0,
  open: {},
  spawns: [],
  spawnTimes: [],
  superstep: 0,
};

export function evolve(flow: Flow, event: WorkflowEvent | KernelEvent): Flow {
  return event.type.startsWith('workflow.')
    ? follow(flow, event as WorkflowEvent)
    : observe(flow, event as KernelEvent);
}

function follow(flow: Flow, event: WorkflowEvent): Flow {
  const { type, data } = event;
  switch (type) {
    case 'workflow.started': {
      const afresh = flow.frames.map((frame) => ({ ...frame, visits: {} }));
      const frames =
        afresh.length > 0 ? afresh : [newFrame({ id: MAIN, path: [], cursor: data.graph.start })];
      return { ...flow, setup: data, frames };
    }
    case 'workflow.resumed': {
      const { cursor, blackboard, budget, seq } = data;
      const visits = Object.fromEntries(
        Object.entries(data.visits).map(([node, count]) => [node, { count }]),
      );
      return {
        ...flow,
        base: blackboard,
        frames: [newFrame({ id: MAIN, path: [], cursor, visits })],
        steps: budget.steps,
        wokeAt: budget.steps,
        carriedTokens: budget.tokens,
        superstep: seq,
        saved: seq,
        keyPrefix: data.key,
      };
    }
    case 'workflow.checkpointed':
      return {
        ...change(flow, MAIN, () => ({ doing: undefined })),
        superstep: data.seq,
        saved: data.seq,
        keyPrefix: data.key ?? flow.keyPrefix,
      };
    case 'workflow.lent':
      return {
        ...flow,
        open: { ...flow.open, [data.effect]: { ...flow.open[data.effect], grantedSteps: data.steps } },
      };
    case 'workflow.paused':
      return { ...flow, pause: data.timer };
    case 'workflow.spawned':
      return {
        ...flow,
        spawns: [
          ...flow.spawns.filter((each, index) => !each.returned || index > flow.spawns.length - MOST_SPAWNS),
          { handle: data.handle },
        ],
        spawnTimes: spawnedAt(flow.spawnTimes, data.at),
      };
    case 'workflow.branched':
      return branched(flow, data);
    case 'workflow.returned':
      return returned(flow, data);
    case 'workflow.dropped':
      return without(flow, data.frame);
    default:
      return counted(
        change(flow, data.frame, (frame) => evolveFrame(flow, frame, event)),
        event,
      );
  }
}

function counted(flow: Flow, { type, data }: FrameEvent): Flow {
  if (type === 'workflow.entered' || type === 'workflow.retried') return { ...flow, steps: flow.steps + 1 };
  if (type !== 'workflow.left') return flow;
  const moved = { ...flow, superstep: flow.superstep + Number(data.frame === MAIN) };
  return data.woke ? { ...rested(moved, data.frame), wokeAt: flow.steps } : moved;
}

/** A loop that waits is not running away, so a wait resets the loop guards of every enclosing graph. */
function rested(flow: Flow, id: string | undefined): Flow {
  return id === undefined
    ? flow
    : rested(
        change(flow, id, () => ({ visits: {} })),
        frameOf(flow, id).parent,
      );
}

function branched(
  flow: Flow,
  { frame: id, parent, path, seeds }: (WorkflowEvent & { type: 'workflow.branched' })['data'],
): Flow {
  const { doing } = frameOf(flow, parent);
  if (doing?.on !== 'fan') return flow;
  const slot = doing.returns.length;
  const frame = newFrame({
    id,
    parent,
    slot,
    path,
    cursor: graphAt(flow.setup.graph, path)?.start ?? '',
    ...(seeds ? { seeds: doing.items ? { ...seeds, item: doing.items[slot] } : seeds } : { isolated: true }),
  });
  const { frames } = change(flow, parent, () => ({ doing: { ...doing, returns: [...doing.returns, null] } }));
  return { ...flow, frames: [...frames, frame], steps: flow.steps + Number(!frame.isolated) };
}

function returned(flow: Flow, { frame: id, bytes, ...end }: Return & { frame: string; bytes: number }): Flow {
  const { parent = MAIN, slot = 0 } = frameOf(flow, id);
  return change(without(flow, id), parent, ({ doing }) => ({
    doing:
      doing?.on === 'fan'
        ? { ...doing, returns: doing.returns.with(slot, end), bytes: doing.bytes + bytes }
        : doing,
  }));
}

function change(flow: Flow, id: string, changes: (frame: Frame) => Partial<Frame>): Flow {
  return {
    ...flow,
    frames: flow.frames.map((frame) => (frame.id === id ? { ...frame, ...changes(frame) } : frame)),
  };
}

function without(flow: Flow, id: string): Flow {
  return { ...flow, frames: flow.frames.filter((frame) => frame.id !== id) };
}
