import { DEADLINE, indexOfId, type JsonObject, type KernelEvent, type Usage } from '@pawl/kernel';
import { charge, reserve } from './accounts.ts';
import type { CaseEvent, Move } from './events.ts';
import { satisfyOnParts } from './on-parts.ts';
import { hasEnded, instanceOf, type Case, type Instance } from './state.ts';

export const INITIAL: Case = {
  model: { id: '', root: '', items: {} },
  tools: {},
  variables: {},
  instances: [],
  created: 0,
  moves: 0,
  open: [],
  faults: [],
};

export function evolve(state: Case, event: CaseEvent | KernelEvent): Case {
  switch (event.type) {
    case 'run.started':
      return { ...state, variables: (event.data.start.input.variables ?? {}) as JsonObject };
    case 'case.started':
      return revised({ ...state, ...event.data });
    case 'case.set':
      return { ...state, variables: { ...state.variables, ...event.data.variables } };
    case 'case.sealed':
      return { ...state, seals: { ...state.seals, ...event.data.seals } };
    case 'case.planned': {
      const { stage, instances } = event.data;
      const fresh = instances.map((each): Instance => ({
        ...each,
        stage,
        state: 'available',
        starts: 0,
        heard: [],
      }));
      const created = state.created + fresh.length;
      const planned = {
        ...state,
        instances: [...state.instances, ...fresh],
        created,
        moves: state.moves + 1,
      };
      return satisfyOnParts(planned, fresh, { transition: 'create' });
    }
    case 'case.moved':
      return moved(state, event.data);
    case 'case.scheduled':
      return change(state, event.data.instance, { schedule: event.data.schedule });
    case 'case.paused':
      return { ...state, pause: event.data };

    case 'child.started':
      return reserve({ ...state, open: [...state.open, event.data.id] }, event.data.id, event.data.grant);
    case 'tool.requested':
    case 'task.opened':
    case 'timer.armed':
      return event.data.id === DEADLINE ? state : { ...state, open: [...state.open, event.data.id] };
    case 'tool.completed':
    case 'tool.failed':
    case 'child.completed':
    case 'child.failed':
    case 'task.decided':
    case 'task.expired':
    case 'timer.fired':
    case 'effect.cancelled': {
      const usage = 'usage' in event.data ? (event.data.usage as Usage | undefined) : undefined;
      return charge(
        { ...state, open: state.open.filter((id) => id !== event.data.id) },
        event.data.id,
        usage,
      );
    }
    default:
      return state;
  }
}

/** A fork's model may lack items, whose instances are then dropped. */
function revised(state: Case): Case {
  return without(state, ({ item }) => !Object.hasOwn(state.model.items, item));
}

function moved(state: Case, move: Move): Case {
  const before = instanceOf(state, move.instance);
  if (!before) return state;
  const { item, to, cause, error } = move;
  const finishes = before.state === 'active' || to === 'terminated';
  const changed = change({ ...state, moves: state.moves + 1 }, before.id, {
    state: to,
    starts: before.starts + Number(to === 'active'),
    cause: cause ?? before.cause,
    error,
    // The agent has its answer and its approval is spent, but its gates still bind a task that is reactivated.
    summons:
      move.summons ??
      (finishes
        ? before.summons && { ...before.summons, request: undefined, gatedBy: undefined }
        : before.summons),
  });

  const takenUp = [cause?.item, (before.state === 'failed' || error) && item];
  const faults = state.faults.filter((fault) => !takenUp.includes(fault.item));
  const goesToAgent = error && state.open.some((id) => id === before.summons?.request?.child);
  if (error && !goesToAgent) faults.push({ ...error, item });

  const heard = satisfyOnParts({ ...changed, faults }, [before], move);
  if (to !== 'completed' && to !== 'terminated' && to !== 'failed') return heard;
  const isSpent = (each: Instance): boolean => hasEnded(each) || each.state === 'failed';
  return without(
    heard,
    (each) => each.item === item && each.stage === before.stage && each.id !== before.id && isSpent(each),
  );
}

function change(state: Case, id: number, fields: Partial<Instance>): Case {
  const position = indexOfId(state.instances, id);
  const instance = state.instances[position];
  return instance
    ? { ...state, instances: state.instances.with(position, { ...instance, ...fields }) }
    : state;
}

/** Drops instances, and all that they hold. A stage is older than its children, so one pass finds them. */
function without(state: Case, isDropped: (instance: Instance) => boolean): Case {
  if (!state.instances.some(isDropped)) return state;
  const dropped = new Set<number | undefined>();
  for (const each of state.instances) if (dropped.has(each.stage) || isDropped(each)) dropped.add(each.id);
  return { ...state, instances: state.instances.filter(({ id }) => !dropped.has(id)) };
}
