import { PawlError, type JsonObject, type Order } from '@pawl/kernel';
import { propertyOf } from '@pawl/model-elements';
import { validate } from '@pawl/schema';
import { isCompletable } from './advance.ts';
import { applicableIn } from './discretion.ts';
import { kindOf } from './kinds/index.ts';
import type { Item } from './model.ts';
import { mayAskPeople, refuseProtectedVariables } from './safeguards.ts';
import { liveInstances, type Case, type Instance, type Summons } from './state.ts';
import type { Stride } from './stride.ts';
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

export function choicesOf(stride: Stride): Choice[] {
  return liveInstances(stride.state).flatMap((instance) => {
    const item = stride.item(instance);
    const optional =
      item.kind === 'stage' && instance.state === 'active' ? applicableIn(stride, instance) : [];
    return [
      { item, stage: instance.stage, instance, actions: actionsOn(stride, instance, item) },
      ...optional.map((each): Choice => ({ item: each, stage: instance.id, actions: ['start'] })),
    ];
  });
}

export function mayActOn({ roles }: Item, groups: Order['groups']): boolean {
  return roles.length === 0 || !groups || roles.some((role) => groups.includes(role));
}

/** JSON Schema of the inputs that whoever starts the item gives. Throws `TOOL_UNRESOLVED`. */
export function openInputsOf(stride: Stride, item: Item): JsonObject {
  const open =
    'inputs' in item ? item.inputs.filter(({ value }) => value === undefined).map(({ name }) => name) : [];
  const whole =
    'inputs' in item && open.length > 0 ? kindOf(item).schema?.(item, stride.state.tools) : undefined;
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
export function summon(stride: Stride, { item, stage, instance }: Choice, summons: Summons): void {
  if (instance) activate(stride, instance, 'manualStart', { summons });
  else plan(stride, stage, [item.id], { summons });
}

/** Throws a `PawlError` for a command that does not apply. */
export function obey(stride: Stride, { command, by, groups, admin = !groups }: Order): void {
  const { action, variables = {}, inputs = {}, ...named } = command as unknown as CaseCommand;
  if (!admin) refuseProtectedVariables(stride.state, variables, by);
  if (action === 'set') {
    stride.set(variables);
    return;
  }
  const choice = choose(stride, action, named);
  const { item, instance } = choice;
  if (!mayActOn(item, groups)) {
    throw new PawlError(
      'FORBIDDEN',
      `${item.id} is for ${item.roles.join(' or ')}, and ${by} is in no such group.`,
    );
  }
  if (!admin && skipsPeople(stride.state, choice, action)) {
    throw new PawlError(
      'FORBIDDEN',
      `Only an admin may ${action} ${item.id}, which has yet to ask somebody.`,
    );
  }
  stride.set(variables);
  if (action === 'start' || !instance) {
    const problems = validate(openInputsOf(stride, item), inputs);
    if (problems.length > 0)
      throw new PawlError('INVALID_INPUT', `The inputs of ${item.id} do not fit: ${problems.join('; ')}`);
    summon(stride, choice, { inputs });
  } else if (action === 'raise' || action === 'complete') complete(stride, instance);
  else if (action === 'reactivate') activate(stride, instance, action);
  else if (action === 'terminate') terminate(stride, instance, action);
  else move(stride, instance, action);
}

/** Whether the action would let a stage complete without a question that its model insists on. */
export function skipsPeople(
  { model, safeguards }: Case,
  { item, instance }: Choice,
  action: ItemAction,
): boolean {
  const givesUp = action === 'terminate' || (action === 'disable' && instance?.required === true);
  return safeguards !== undefined && givesUp && mayAskPeople(model, item);
}

function actionsOn(stride: Stride, instance: Instance, item: Item): ItemAction[] {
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
      if (item.kind === 'stage') return isCompletable(stride.state, instance) ? ['complete'] : [];
      return item.kind === 'task' && item.type === undefined ? ['complete'] : [];
  }
}

function choose(
  stride: Stride,
  action: ItemAction,
  { item: id = '', instance }: Pick<CaseCommand, 'item' | 'instance'>,
): Choice {
  const { model, instances } = stride.state;
  if (!Object.hasOwn(model.items, id)) {
    throw new PawlError('ITEM_NOT_FOUND', `The case ${model.id} has no plan item ${JSON.stringify(id)}.`);
  }
  const named = choicesOf(stride).filter(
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
