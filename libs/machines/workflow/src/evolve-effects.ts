import {
  addUsage,
  NO_USAGE,
  type Usage,
  DEADLINE,
  isJsonObject,
  jsonSize,
  LIMITS,
  type Json,
  type JsonObject,
  type KernelEvent,
  type WorkflowInput,
} from '@pawl/kernel';
import { MOST_MAIL } from './mailbox.ts';
import { acceptsSender } from './signal-senders.ts';
import { serverOf, type Flow, type Frame, type Listener, type Return } from './state.ts';

/** Folds the kernel's events into the list of open effects and their results. */
export function observe(flow: Flow, { type, data }: KernelEvent): Flow {
  const opened = (id: string, facts: Flow['open'][string] = {}): Flow => ({
    ...flow,
    effects: flow.effects + 1,
    open: { ...flow.open, [id]: facts },
  });
  switch (type) {
    case 'run.started':
      return { ...flow, base: (data.start.input as WorkflowInput).board ?? {} };
    case 'run.forked':
      return {
        ...flow,
        deadlineAt: undefined,
        keyPrefix: undefined,
        frames: flow.frames.map(withoutApprovals),
      };
    case 'timer.armed':
      return data.id === DEADLINE ? { ...flow, deadlineAt: data.dueAt } : opened(data.id);
    case 'model.requested':
    case 'tool.requested':
      return opened(data.id);
    case 'task.opened':
      return data.question.kind === 'unknown-outcome' ? flow : opened(data.id, { groups: data.groups });
    case 'task.reassigned':
      return data.id in flow.open
        ? { ...flow, open: { ...flow.open, [data.id]: { groups: data.groups } } }
        : flow;
    case 'call.deferred':
    case 'call.rerouted':
      return used(flow, data);
    case 'model.completed':
    case 'model.failed':
      return closed(used(flow, data), data.id);
    case 'effect.cancelled':
      return closed(charged(flow, data.id), data.id);
    case 'child.started':
      return opened(data.id, { granted: data.grant.maxTokens, grantedCost: data.grant.maxCost });
    case 'resource.watched':
      return opened(data.id, { uri: data.uri });
    case 'task.edited':
      return edited(flow, data.id, data.args);
    case 'signal.received':
      return data.value === undefined ? flow : delivered(flow, data.uri, data.value, data.groups);
    case 'child.completed':
      return closed(charged(flow, data.id, data.output), data.id, { result: resultOf(data.output) });
    case 'child.failed':
      return closed(charged(flow, data.id, data.output), data.id, {
        result: resultOf(data.output),
        error: data.error,
      });
    default:
      return /\.(completed|failed|fired|expired|decided)$/.test(type) && 'id' in data
        ? closed(flow, data.id)
        : flow;
  }
}

function closed(flow: Flow, id: string, end?: Return): Flow {
  const { [id]: _, ...open } = flow.open;
  const spawns =
    end && flow.spawns.map((spawn) => (spawn.handle === id ? { ...spawn, returned: end } : spawn));
  return { ...flow, open, pause: flow.pause === id ? undefined : flow.pause, spawns: spawns ?? flow.spawns };
}

/** A child that is a graph has drawn on this run's steps. One that does not say how many took all that it was lent. */
function charged(flow: Flow, id: string, output?: Json): Flow {
  const told = isJsonObject(output) && 'workflow_status' in output ? output.steps : undefined;
  return {
    ...flow,
    steps: flow.steps + (typeof told === 'number' ? told : (flow.open[id]?.grantedSteps ?? 0)),
  };
}

function used(flow: Flow, { id, usage }: { id: string; usage?: Usage }): Flow {
  const add = (frame: Frame): Frame =>
    frame.doing?.effects.includes(id) ? { ...frame, usage: addUsage(frame.usage ?? NO_USAGE, usage) } : frame;
  return usage ? { ...flow, frames: flow.frames.map(add) } : flow;
}

/** The run that was forked may still spend the approvals that it had collected, so the fork needs its own. */
function withoutApprovals(frame: Frame): Frame {
  return frame.doing?.on === 'gate' ? { ...frame, doing: { ...frame.doing, cleared: [] } } : frame;
}

function resultOf(output: Json | undefined): Json {
  return (isJsonObject(output) ? output.result : undefined) ?? null;
}

/** An edit voids what other gates have approved. */
function edited(flow: Flow, task: string, args: JsonObject): Flow {
  const edit = (frame: Frame): Frame =>
    frame.doing?.on === 'gate' && frame.doing.effects.includes(task)
      ? { ...frame, doing: { ...frame.doing, args, cleared: [] } }
      : frame;
  return { ...flow, frames: flow.frames.map(edit) };
}

/** Signals queue up. Of a resource, only the latest content matters. */
function delivered(flow: Flow, uri: string, value: Json, groups?: readonly string[]): Flow {
  const letter = { content: value, bytes: jsonSize(value, LIMITS.valueBytes) };
  const deliver = (frame: Frame, each: Listener): Listener => {
    if (each.uri !== uri || !acceptsSender(flow, frame, each, groups)) return each;
    if (serverOf(flow, each) !== undefined) return { ...each, mail: [letter] };
    const mail = [...each.mail, letter];
    // A signal that does not fit is refused. Journals of release 0.1.0 hold such signals, which displaced the oldest.
    let bytes = 0;
    const dropped = Math.max(
      mail.length - MOST_MAIL.count,
      1 + mail.findLastIndex((kept) => (bytes += kept.bytes) > MOST_MAIL.bytes),
    );
    return { ...each, mail: mail.slice(dropped) };
  };
  return {
    ...flow,
    frames: flow.frames.map((frame) => ({
      ...frame,
      listeners: frame.listeners.map((each) => deliver(frame, each)),
    })),
  };
}
