import { isPlanningTool, spawnRefusal, type PlanningTool } from '@pawl/calls';
import {
  cut,
  LIMITS,
  PawlError,
  type EffectEvent,
  type JsonObject,
  type DecisionContext,
  type RunType,
} from '@pawl/kernel';
import type { Decided } from '../events.ts';
import { delegatedAuthority, childBudget } from '../grants.ts';
import { runningSpawns, type Call, type Loop } from '../state.ts';
import { requireGraph, validateGraph, validatePatch } from './graphs.ts';

/** A `PawlError` that it throws goes to the model. */
type PlanningHandler = (loop: Loop, call: Call, now: DecisionContext) => Decided;

const HANDLERS: Record<PlanningTool, PlanningHandler> = {
  'workflow:define'(loop, { id, args }, now) {
    const notices = validateGraph(loop, args.workflow ?? null, now);
    const workflowId = `w${Object.keys(loop.graphs).length + 1}`;
    return [{ type: 'agent.defined', data: { id, workflowId, notices } }];
  },

  'workflow:patch'(loop, call, now) {
    const notices = validatePatch(loop, call, now);
    const workflowId = call.args.workflow_id as string;
    return [{ type: 'agent.patched', data: { id: call.id, workflowId, notices } }];
  },

  'workflow:run'(loop, call, now) {
    const { workflow_id, detach, ...input } = call.args;
    if ([workflow_id, input.workflowRef, input.workflow].filter((each) => each !== undefined).length !== 1) {
      throw invalid(call, 'give exactly one of workflow_id, workflowRef and workflow.');
    }
    if (workflow_id !== undefined) input.workflow = requireGraph(loop, call) as unknown as JsonObject;
    if (input.workflow !== undefined) validateGraph(loop, input.workflow, now);
    const started = start(loop, call, { type: 'workflow:run', input }, now);
    return detach === true ? spawn(loop, call, started, now) : [started];
  },

  'subagent:spawn'(loop, call, now) {
    const { instruction, workflow, board } = call.args;
    if (workflow === undefined) {
      if (instruction === undefined) throw invalid(call, 'give an instruction or a workflow.');
      if (board !== undefined) throw invalid(call, 'only a workflow has a board.');
      const input = { ...loop.setup.twin, prompt: instruction };
      return spawn(loop, call, start(loop, call, { type: 'agent:run', input }, now), now);
    }
    validateGraph(loop, workflow, now);
    const seeds = instruction === undefined ? board : { instruction, ...(board as JsonObject | undefined) };
    const input = { workflow, board: seeds };
    return spawn(loop, call, start(loop, call, { type: 'workflow:run', input }, now), now);
  },

  'subagent:await': (loop, call) => [{ type: 'agent.awaited', data: aboutSpawn(loop, call) }],
  'subagent:status': (loop, call) => [{ type: 'agent.polled', data: aboutSpawn(loop, call) }],
};

/** The events that carry out a call of a planning tool, without asking its gates. There are none for any other tool. */
export function executePlanningCall(loop: Loop, call: Call, now: DecisionContext): Decided {
  const { id, tool } = call;
  try {
    return isPlanningTool(tool) ? HANDLERS[tool](loop, call, now) : [];
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    const failure = { code: error.code, message: cut(error.message, LIMITS.errorChars) };
    return [{ type: 'agent.refused', data: { id, tool, error: failure } }];
  }
}

function start(
  loop: Loop,
  { id, cleared }: Call,
  child: { type: RunType; input: JsonObject },
  now: DecisionContext,
): EffectEvent {
  const grant = { ...childBudget(loop, now), ...delegatedAuthority(loop, now) };
  return { type: 'child.started', data: { id, ...child, grant, gatedBy: cleared[0] } };
}

function spawn(loop: Loop, { id }: Call, started: EffectEvent, { at }: DecisionContext): Decided {
  const refusal = spawnRefusal(runningSpawns(loop).length, loop.spawnTimes, at);
  if (refusal) throw PawlError.of(refusal);
  return [started, { type: 'agent.spawned', data: { id, at } }];
}

function aboutSpawn({ spawns }: Loop, { id, args }: Call): { id: string; handle: string } {
  const handle = spawns.find((each) => each.id === args.handle)?.id;
  if (handle !== undefined) return { id, handle };
  throw new PawlError('INVALID_HANDLE', `This run has spawned no child ${JSON.stringify(args.handle)}.`);
}

function invalid({ tool }: Call, why: string): PawlError {
  return new PawlError('TOOL_INVALID_ARGUMENTS', `${tool} did not run: ${why}`);
}
