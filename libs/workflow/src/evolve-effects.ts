import {
  DEADLINE,
  isJsonObject,
  jsonSize,
  LIMITS,
  own,
  type Json,
  type JsonObject,
  type KernelEvent,
  type WorkflowInput,
} from '@pawl/kernel';
import type { Flow, Frame, Listener, Return } from './state.ts';

/** How many signals wait for a node while its frame is busy elsewhere, and how large they are in all. */
export const MOST_MAIL = { count: 1000, bytes: LIMITS.valueBytes };

/** Folds the kernel's events: which effects are open, and what they have brought. */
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
      return { ...flow, deadlineAt: undefined };
    case 'timer.armed':
      return data.id === DEADLINE ? { ...flow, deadlineAt: data.dueAt } : opened(data.id);
    case 'model.requested':
    case 'tool.requested':
      return opened(data.id);
    case 'task.opened':
      return data.question.kind === 'unknown-outcome' ? flow : opened(data.id);
    case 'child.started':
      return opened(data.id, { granted: data.grant.maxTokens, grantedCost: data.grant.maxCost });
    case 'resource.watched':
      return opened(data.id, { uri: data.uri });
    case 'task.edited':
      return edited(flow, data.id, data.args);
    case 'signal.received':
      return data.value === undefined ? flow : delivered(flow, data.uri, data.value);
    case 'child.completed':
      return closed(charged(flow, data.output), data.id, { result: resultOf(data.output) });
    case 'child.failed':
      return closed(charged(flow, data.output), data.id, {
        result: resultOf(data.output),
        error: data.error,
      });
    default:
      return /\.(completed|failed|cancelled|fired|expired|decided)$/.test(type) && 'id' in data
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

/** A child that is a graph has drawn on this run's steps. */
function charged(flow: Flow, output: Json | undefined): Flow {
  const steps = isJsonObject(output) && 'workflow_status' in output ? output.steps : undefined;
  return typeof steps === 'number' ? { ...flow, steps: flow.steps + steps } : flow;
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
function delivered(flow: Flow, uri: string, value: Json): Flow {
  const letter = { content: value, bytes: jsonSize(value, LIMITS.valueBytes) };
  const isResource = own(flow.setup.owners, uri) !== undefined;
  const deliver = (each: Listener): Listener => {
    if (each.uri !== uri) return each;
    if (isResource) return { ...each, mail: [letter] };
    const mail = [...each.mail, letter];
    let bytes = 0;
    const dropped = Math.max(
      mail.length - MOST_MAIL.count,
      1 + mail.findLastIndex((kept) => (bytes += kept.bytes) > MOST_MAIL.bytes),
    );
    return dropped > 0 ? { ...each, mail: mail.slice(dropped), overflowed: true } : { ...each, mail };
  };
  return {
    ...flow,
    frames: flow.frames.map((frame) => ({ ...frame, listeners: frame.listeners.map(deliver) })),
  };
}
