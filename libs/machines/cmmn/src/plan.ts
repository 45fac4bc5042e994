import {
  childId,
  effectKey,
  iso,
  type Failure,
  type JsonObject,
  type UserCommand,
  type Run,
} from '@pawl/kernel';
import { choicesOf, mayActOn, openInputsOf, skipsPeople, type Choice, type ItemAction } from './commands.ts';
import type { Item } from './model.ts';
import { effectOf, isSettled, type Case, type Instance, type ItemState } from './state.ts';
import { failureOf, CaseDecisionBuilder } from './decision-builder.ts';

/** A case as people see it. */
export interface Plan {
  readonly variables: JsonObject;
  /** Each stage is followed by what it holds. The first is the case plan model. */
  readonly items: readonly PlanItem[];
}

export interface PlanItem {
  /** The id of the plan item or the discretionary item. */
  readonly item: string;
  /** Absent for a discretionary item that may be planned. */
  readonly instance?: number;
  /** The instance that holds it. */
  readonly stage?: number;
  readonly kind: Item['kind'];
  readonly name?: string;
  readonly documentation?: string;
  readonly state: ItemState | 'discretionary';
  readonly required: boolean;
  readonly roles: readonly string[];
  /** What the person who asked may do with it now. */
  readonly actions: readonly ItemAction[];
  /** JSON Schema of the inputs that `start` takes. */
  readonly inputs?: JsonObject;
  readonly error?: Failure;
  /** What it waits for. */
  readonly taskId?: string;
  readonly runId?: string;
  readonly dueAt?: string;
}

export function viewPlan(
  run: Run,
  at: number,
  { groups, admin = !groups }: Pick<UserCommand, 'groups' | 'admin'> = {},
): Plan {
  const builder = new CaseDecisionBuilder(run.state as Case, { at, run });
  const { instances, variables } = builder.state;
  const choices = run.end ? [] : choicesOf(builder);
  const moves = new Map(choices.map(({ instance, actions }) => [instance, actions]));
  const all: Choice[] = [
    ...instances.map((instance) => ({
      item: builder.item(instance),
      stage: instance.stage,
      instance,
      actions: moves.get(instance) ?? [],
    })),
    ...choices.filter(({ instance }) => !instance),
  ];
  const permitted = (choice: Choice): ItemAction[] =>
    choice.actions.filter(
      (action) => mayActOn(choice.item, groups) && (admin || !skipsPeople(builder.state, choice, action)),
    );
  const within = (stage: number | undefined): PlanItem[] =>
    all
      .filter((each) => each.stage === stage)
      .flatMap((each) => [
        rowOf(builder, run, { ...each, actions: permitted(each) }),
        ...(each.instance && each.item.kind === 'stage' ? within(each.instance.id) : []),
      ]);
  return { variables, items: within(undefined) };
}

function rowOf(builder: CaseDecisionBuilder, run: Run, { item, stage, instance, actions }: Choice): PlanItem {
  const { id, kind, name, documentation, roles } = item;
  const effect = instance && run.pending.find((each) => each.id === effectOf(instance));
  let inputs: JsonObject | undefined;
  const unusable = actions.includes('start')
    ? failureOf(() => (inputs = openInputsOf(builder, item)))
    : undefined;
  return {
    item: id,
    instance: instance?.id,
    stage,
    kind,
    name,
    documentation,
    state: instance ? stateOf(instance, run) : 'discretionary',
    required: instance?.required ?? false,
    roles,
    actions,
    inputs,
    error: instance?.error ?? unusable,
    taskId: effect?.kind === 'task' ? effectKey(run.start.id, effect.id) : undefined,
    runId: effect?.kind === 'child' ? childId(run.start.id, effect.id) : undefined,
    dueAt: effect?.kind === 'timer' ? iso(effect.dueAt) : undefined,
  };
}

/** A run that is cancelled, or fails, takes its items with it. */
function stateOf(instance: Instance, { end }: Run): ItemState {
  return end && !isSettled(instance) ? 'terminated' : instance.state;
}
