import { memoize, own, PawlError, sameJson, type JsonObject } from '@pawl/kernel';
import { isAnswer, mayRead, reservedAmong, termsOf, type Term } from '@pawl/model-elements';
import type { CaseModel, Item, Safeguards } from './model.ts';
import type { Case } from './state.ts';

export function safeguardsOf(model: CaseModel): Safeguards {
  const items = Object.values(model.items);
  const inputs = items.flatMap((item) => ('inputs' in item ? termsOf({ inputs: item.inputs }) : []));
  const reserved = items.flatMap((task) =>
    task.kind === 'humanTask'
      ? reservedAmong(
          task.outputs.map(({ name }) => name),
          conditionsWithout(items, task),
          inputs,
        )
      : [],
  );
  return { reserved };
}

/** Every rule and if-part of the model. */
export const conditionsOf = memoize(({ items }: CaseModel): readonly Term[] =>
  Object.values(items).flatMap(
    ({ entry, exit, required, repetition, manualActivation, applicability = [] }) =>
      [
        ...[...entry, ...exit].map((criterion) => criterion.if),
        required,
        repetition,
        manualActivation,
        ...applicability,
      ].flatMap((term) => term ?? []),
  ),
);

/** Whether the item is a human task, starts a child that may have one, or is a stage that holds either. */
export function mayAskPeople(model: CaseModel, item: Item): boolean {
  const found = new Set([item]);
  for (const each of found) {
    if (asksItself(each)) return true;
    for (const id of each.kind === 'stage' ? each.children : []) found.add(own(model.items, id) ?? each);
  }
  return false;
}

function asksItself(item: Item): boolean {
  return item.kind === 'humanTask' || 'ref' in item;
}

/** Throws `FORBIDDEN` if somebody who is no admin may not give the case these variables. */
export function refuseProtectedVariables(state: Case, values: JsonObject, by: string): void {
  for (const [name, value] of Object.entries(values)) {
    const reason = sameJson(value, own(state.variables, name))
      ? undefined
      : protectionOf(state, name, isAnswer(value));
    if (reason === undefined) continue;
    throw new PawlError(
      'FORBIDDEN',
      `Only an admin may set ${JSON.stringify(name)}, since ${reason}, and ${by} is none.`,
    );
  }
}

function protectionOf(
  { model, variables, safeguards, seals = {} }: Case,
  name: string,
  isAnAnswer: boolean,
): string | undefined {
  const seal = own(seals, name);
  const items = Object.values(model.items);
  if (seal?.answered) return 'a human task or a child run gave it';
  if (isAnAnswer && safeguards?.reserved.includes(name)) return 'a human task decides it';
  if (!safeguards || own(variables, name) === undefined) return undefined;
  if (!items.some((item) => asksItself(item) || item.roles.length > 0)) return undefined;

  const isUsed = items.some((item) => uses(item, name));
  const steers = mayRead(conditionsOf(model), name);
  const isOutput = items.some(
    (item) => 'outputs' in item && item.outputs.some((output) => output.name === name),
  );
  if (seal && isUsed) return 'a person may have approved its value';
  return steers && (isUsed || isOutput) ? 'it may have decided whether a person is asked' : undefined;
}

/** Whether the variable can reach a call, a child or another variable through this item. */
function uses(item: Item, name: string): boolean {
  if ('ref' in item && (item.inputs.length === 0 || mayRead([item.ref], name))) return true;
  return item.kind !== 'humanTask' && 'outputs' in item && mayRead(termsOf(item), name);
}

/**
 * The conditions that could let something in, or end the task, before it is answered: those that wait for no event.
 * The task's own entry is not among them, since all that it lets in is the question.
 */
function conditionsWithout(items: readonly Item[], task: Item): Term[] {
  return items.flatMap((item) => {
    const criteria = [...(item === task ? [] : item.entry), ...item.exit];
    return [
      ...criteria.flatMap(({ on, if: term }) => (on.length === 0 ? (term ?? []) : [])),
      ...(item === task ? [] : (item.applicability ?? [])),
    ];
  });
}
