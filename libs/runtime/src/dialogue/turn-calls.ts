import { NOT_RUN, taskCallId, type AgentState, type Call } from '@pawl/agent';
import { ASK } from '@pawl/calls';
import { effectKey, foldEntry, openTasks, type Entry, type KernelEvent, type Run } from '@pawl/kernel';
import { MACHINES } from '../runs/machines.ts';
import { jsonBytes, PAGE_BYTES, type ConversationCall } from './item.ts';

type Progress = Pick<ConversationCall, 'status' | 'taskId'>;

/** The calls of each turn of an agent's run, as they stand. Questions are left out, since each is an item. */
export function callsByTurn(entries: readonly Entry[]): Map<number, ConversationCall[]> {
  const turns = new Map<number, readonly Call[]>();
  const rejected = new Set<string>();
  let run: Run | undefined;
  for (const entry of entries) {
    run = foldEntry(MACHINES, run, entry);
    const loop = run.state as AgentState;
    if (loop.setup) turns.set(loop.turn, loop.calls);
    for (const { type, data } of entry.events as KernelEvent[]) {
      if (type === 'task.decided' && (data.verdict === 'rejected' || data.verdict === 'revised'))
        rejected.add(taskCallId(data.id));
    }
  }

  const held = run && heldCalls(run);
  const view = ({ id, tool, args, busy, outcome }: Call): ConversationCall => {
    const call = { id, tool, args };
    if (!outcome) return { ...call, ...(held?.get(id) ?? { status: busy ? 'running' : 'waiting' }) };
    if ('result' in outcome) return { ...call, status: 'completed', result: outcome.result };
    const { error } = outcome;
    return { ...call, status: rejected.has(id) ? 'rejected' : statusOf(error.code), error };
  };
  return new Map(
    [...turns].map(([turn, calls]) => [
      turn,
      abridge(calls.filter(({ tool }) => tool !== ASK.name).map(view)),
    ]),
  );
}

function statusOf(code: string): ConversationCall['status'] {
  if (code === NOT_RUN.code) return 'cancelled';
  return code === 'TOOL_OUTCOME_UNKNOWN' ? 'unknown' : 'failed';
}

/** The calls that wait for a person, or for a pause to be lifted. */
function heldCalls(run: Run): Map<string, Progress> {
  const waitingFor = (task?: string): Progress => ({
    status: 'waiting',
    taskId: task && effectKey(run.start.id, task),
  });
  const held = new Map(openTasks(run).map(({ id }) => [taskCallId(id), waitingFor(id)]));
  for (const { id, doubt, heldBy, paused } of run.pending) {
    if (doubt ?? heldBy ?? paused) held.set(id, waitingFor(doubt ?? heldBy?.taskId));
  }
  return held;
}

/** Leaves out the values that do not fit. All arguments go in before any result. */
function abridge(calls: ConversationCall[]): ConversationCall[] {
  let room = PAGE_BYTES;
  for (const field of ['args', 'error', 'result'] as const) {
    for (const [position, call] of calls.entries()) {
      const bytes = call[field] === undefined ? 0 : jsonBytes(call[field]);
      if (bytes <= room) room -= bytes;
      else calls[position] = { ...call, [field]: undefined, abridged: true };
    }
  }
  return calls;
}
