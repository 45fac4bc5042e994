import { toolOf, type Decision, type TaskEffect } from '../effect.ts';
import type { Entry, Event } from '../event.ts';
import { evolve } from '../evolve.ts';
import type { Machines } from '../machine.ts';
import { openTasks, type Run } from '../run.ts';
import { iso } from '../time.ts';
import type { OpenTask } from './refusal.ts';
import { isToStarter } from './starter-question.ts';
import { factsOf, type TaskFacts } from './view.ts';

export const TASK_EVENTS = [
  'task.opened',
  'task.claimed',
  'task.released',
  'task.lapsed',
  'task.reassigned',
  'task.escalated',
  'task.edited',
  'task.approved',
  'task.decided',
  'task.expired',
  'task.withdrawn',
] as const;

/**
 * A change of a task, as webhooks and event streams report it. It leaves out the call's arguments and the run's
 * context.
 */
export interface TaskEvent extends Partial<Pick<Decision, 'verdict' | 'by' | 'comment'>> {
  /** The same whenever this event is sent again. */
  readonly id: string;
  readonly type: (typeof TASK_EVENTS)[number];
  /** Its place in the run's history. */
  readonly seq: number;
  readonly at: string;
  /** As the event left it, or as it was when it closed. */
  readonly task: TaskFacts & {
    readonly kind: TaskEffect['question']['kind'];
    readonly tool?: string;
    readonly toStarter?: true;
  };
  /** The groups that a reassigned task was addressed to until now. */
  readonly formerGroups?: readonly string[];
}

/** The task events of one entry, which follows `run`. */
export function taskEvents(machines: Machines, run: Run | undefined, { events, at }: Entry): TaskEvent[] {
  const concerned =
    events.some(({ type }) => type === 'task.opened') || run?.pending.some(({ kind }) => kind === 'task');
  if (!concerned) return [];

  let before = run;
  return events.flatMap((event) => {
    const [earlier, after] = [before, evolve(machines, before, [event], at)];
    before = after;
    if (event.type === 'run.forked') {
      return openTasks(after).map((task) => describe('task.opened', after, task, at));
    }
    const type = TASK_EVENTS.find((name) => name === nameOf(event));
    if (!type || isImplied(event)) return [];
    const { id, verdict, by, comment } = event.data as Partial<Decision> & { id?: string };
    const [was, is] = [earlier, after].map((each) =>
      each?.pending.find((effect): effect is OpenTask => effect.id === id && effect.kind === 'task'),
    );
    const task = is ?? was;
    if (!task) return [];
    const formerGroups = type === 'task.reassigned' ? was?.groups : undefined;
    return [{ ...describe(type, after, task, at), verdict, by, comment, formerGroups }];
  });
}

function nameOf({ type }: Event): string {
  return type === 'effect.cancelled' ? 'task.withdrawn' : type;
}

/** Deciding an unclaimed task records a claim without an expiry. That claim is not reported as an event of its own. */
function isImplied({ type, data }: Event): boolean {
  return type === 'task.claimed' && (data as { until?: number }).until === undefined;
}

function describe(type: TaskEvent['type'], run: Run, task: OpenTask, at: number): TaskEvent {
  const { question } = task;
  return {
    id: `${run.start.id}~${task.id}~${run.seq}`,
    type,
    seq: run.seq,
    at: iso(at),
    task: {
      ...factsOf(run, task),
      kind: question.kind,
      tool: toolOf(question),
      ...(isToStarter(question) && { toStarter: true }),
    },
  };
}
