import type { Json, JsonObject } from '@pawl/kernel';
import {
  admitUnmapped,
  membersOf,
  outputsOf,
  sealAnswer,
  sealDerived,
  sealShown,
  termsOf,
  type Holder,
  type Unmapped,
} from '@pawl/model-elements';
import type { Item } from './model.ts';
import { conditionsOf } from './safeguards.ts';
import type { Fault } from './state.ts';
import { failureOf, type CaseDecisionBuilder } from './decision-builder.ts';

type Producer = Extract<Item, { readonly outputs: unknown }>;

/** Sets the item's outputs from its result. An item that names none sets what it may of `unmapped`. */
export function storeOutputs(
  builder: CaseDecisionBuilder,
  item: Producer,
  result: Json,
  cause?: Fault,
  unmapped = membersOf(item.id, result),
): void {
  const before = builder.state.variables;
  const values =
    item.outputs.length > 0 ? outputsOf(item, result, builder.scope(cause)) : admit(builder, item, unmapped);
  const holder = holderOf(item);
  builder.set(values);
  builder.seal((seals) =>
    holder ? sealAnswer(seals, holder, values, before) : sealDerived(seals, item.id, termsOf(item), values),
  );
}

/** Seals every variable, if the item asks people or starts a child. */
export function sealVariables(builder: CaseDecisionBuilder, item: Item): void {
  const holder = holderOf(item);
  if (holder) builder.seal((seals) => sealShown(seals, holder, Object.keys(builder.state.variables)));
}

/** Why a human task cannot take this reply. */
export function replyRefusal(builder: CaseDecisionBuilder, item: Item, reply: Json): string | undefined {
  if (item.kind !== 'humanTask' || item.outputs.length > 0) return undefined;
  return failureOf(() => admit(builder, item, membersOf(item.id, reply)))?.message;
}

function admit(builder: CaseDecisionBuilder, item: Item, values: JsonObject): JsonObject {
  const { model, variables, safeguards, seals = {} } = builder.state;
  if (!safeguards) return values;
  return admitUnmapped(
    { element: item.id, from: originOf(item), values },
    {
      ...safeguards,
      variables,
      seals,
      conditions: conditionsOf(model),
      warn: (message) => builder.warn(message),
    },
  );
}

function holderOf(item: Item): Holder | undefined {
  if (item.kind === 'humanTask') return { id: item.id, among: 'tasks' };
  return 'ref' in item ? { id: item.id, among: 'calls' } : undefined;
}

function originOf(item: Item): Unmapped['from'] {
  if (item.kind === 'humanTask') return 'person';
  return 'ref' in item ? 'child' : 'tool';
}
