import { PawlError, type JsonObject, type UserCommand } from '@pawl/kernel';
import { propertyOf } from '@pawl/model-elements';
import { validate } from '@pawl/schema';
import { isCompletable } from './advance.ts';
import { applicableIn } from './discretion.ts';
import { kindOf } from './kinds/index.ts';
import type { Item } from './model.ts';
import { mayAskPeople, refuseProtectedVariables } from './safeguards.ts';
import { liveInstances, type Case, type Instance, type ManualStart } from './state.ts';
import type { CaseDecisionBuilder } from './decision-builder.ts';
import { complete, move, plan, terminate } from './transitions.ts';
import { activate } from './work.ts';

export const ITEM_ACTIONS = [
  'start',
  'raise',
  'complete',
  'disable',
  'reenable',
  'reactivate',
  'terminate',
] as const;
export type ItemAction = (typeof ITEM_ACTIONS)[number];

/** What a person tells a case. The variables are set first, and only if the action applies. */
export interface CaseCommand {
  readonly action: ItemAction | 'set';
  /** The id of a plan item or a discretionary item. Every action but `set` needs one. */
  readonly item?: string;
  /** Which instance of the item. By default, the oldest to which the action applies. */
  readonly instance?: number;
  /** With `start`: the inputs that the model leaves open. */
  readonly inputs?: JsonObject;
  readonly variables?: JsonObject;
}

/** An instance that can still move, or a discretionary item that may be planned. */
export interface Choice {
  readonly item: Item;
  readonly stage?: number;
  readonly instance?: Instance;
  readonly actions: readonly ItemAction[];
}

export function choicesOf(builder: CaseDecisionBuilder): Choice[] {
  return liveInstances(builder.state).flatMap((instance) => {
    const item = builder.item(instance);
    const optional =
      item.kind === 'stage' && instance.state === 'active' ? applicableIn(builder, instance) : [];
    return [
      { item, stage: instance.stage, instance, actions: actionsOn(builder, instance, item) },
      ...optional.map((each): Choice => ({ item: each, stage: instance.id, actions: ['start'] })),
    ];
  });
}

export function mayActOn({ roles }: Item, groups: UserCommand['groups']): boolean {
  return roles.length === 0 || !groups || roles.some((role) => groups.includes(role));
}

/** JSON Schema of the inputs that whoever starts the item gives. Throws `TOOL_UNRESOLVED`. */
export function openInputsOf(builder: CaseDecisionBuilder, item: Item): JsonObject {
  const open =
    'inputs' in item ? item.inputs.filter(({ value }) => value === undefined).map(({ name }) => name) : [];
  const whole =
    'inputs' in item && open.length > 0 ? kindOf(item).schema?.(item, builder.state.tools) : undefined;
  const { required = [], $defs, definitions }: JsonObject = whole ?? { required: open };
  return {
    type: 'object',
    properties: Object.fromEntries(open.map((name) => [name, propertyOf(whole ?? {}, name)])),
    required: open.filter((name) => (required as string[]).includes(name)),
    additionalProperties: false,
    ...($defs && { $defs }),
    ...(definitions && { definitions }),
  };
}

/** Starts an enabled item, or plans a discretionary one, which starts as soon as its entry criteria allow. */
export function startManually(
  builder: CaseDecisionBuilder,
  { item, stage, instance }: Choice,
  summons: ManualStart,
): void {
  if (instance) activate(builder, instance, 'manualStart', { summons });
  else plan(builder, stage, [item.id], { summons });
}

/** Throws a `PawlError` for a command that does not apply. */
export function handleCommand(
  builder: CaseDecisionBuilder,
  { command, by, groups, admin = !groups }: UserCommand,
): void {
  const { action, variables = {}, inputs = {}, ...named } = command as unknown as CaseCommand;
  if (!admin) refuseProtectedVariables(builder.state, variables, by);
  if (action === 'set') {
    builder.set(variables);
    return;
  }
  const choice = choose(builder, action, named);
  const { item, instance } = choice;
  if (!mayActOn(item, groups)) {
    throw new PawlError(
      'FORBIDDEN',
      `${item.id} is for ${item.roles.join(' or ')}, and ${by} is in no such group.`,
    );
  }
  if (!admin && skipsPeople(builder.state, choice, action)) {
    throw new PawlError(
      'FORBIDDEN',
      `Only an admin may ${action} ${item.id}, which has yet to ask somebody.`,
    );
  }
  builder.set(variables);
  if (action === 'start' || !instance) {
    const problems = validate(openInputsOf(builder, item), inputs);
    if (problems.length > 0)
      throw new PawlError('INVALID_INPUT', `The inputs of ${item.id} do not fit: ${problems.join('; ')}`);
    startManually(builder, choice, { inputs });
  } else if (action === 'raise' || action === 'complete') complete(builder, instance);
  else if (action === 'reactivate') activate(builder, instance, action);
  else if (action === 'terminate') terminate(builder, instance, action);
  else move(builder, instance, action);
}

/** Whether the action would let a stage complete although a required human task in it has not been answered. */
export function skipsPeople(
  { model, safeguards }: Case,
  { item, instance }: Choice,
  action: ItemAction,
): boolean {
  const givesUp = action === 'terminate' || (action === 'disable' && instance?.required === true);
  return safeguards !== undefined && givesUp && mayAskPeople(model, item);
}

function actionsOn(builder: CaseDecisionBuilder, instance: Instance, item: Item): ItemAction[] {
  switch (instance.state) {
    case 'available':
      return item.kind === 'userEventListener' ? ['raise'] : [];
    case 'enabled':
      return ['start', 'disable'];
    case 'disabled':
      return ['reenable'];
    case 'failed':
      return ['reactivate', 'terminate'];
    default:
      if (item.kind === 'stage') return isCompletable(builder.state, instance) ? ['complete'] : [];
      return item.kind === 'task' && item.type === undefined ? ['complete'] : [];
  }
}

function choose(
  builder: CaseDecisionBuilder,
  action: ItemAction,
  { item: id = '', instance }: Pick<CaseCommand, 'item' | 'instance'>,
): Choice {
  const { model, instances } = builder.state;
  if (!Object.hasOwn(model.items, id)) {
    throw new PawlError('ITEM_NOT_FOUND', `The case ${model.id} has no plan item ${JSON.stringify(id)}.`);
  }
  const named = choicesOf(builder).filter(
    (each) => each.item.id === id && (instance ?? each.instance?.id) === each.instance?.id,
  );
  const choice = named.find(({ actions }) => actions.includes(action));
  if (choice) return choice;

  const last = instances.findLast((each) => each.item === id && (instance ?? each.id) === each.id);
  const others = [...new Set(named.flatMap(({ actions }) => actions))];
  const hint = others.length > 0 ? ` You can ${others.join(' or ')} it.` : '';
  throw new PawlError(
    'ITEM_NOT_READY',
    `You cannot ${action} ${id}, which is ${last?.state ?? 'not in the plan'}.${hint}`,
  );
}
