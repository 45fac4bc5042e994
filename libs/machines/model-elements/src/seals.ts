import { own, sameJson, type Json, type JsonObject } from '@pawl/kernel';
import { mayRead } from './reads.ts';
import type { Term } from './term.ts';

/**
 * Marks a variable that a person may have relied on. From then on, only an output that names it can change it.
 * Journals and snapshots hold seals, so this is a stored format.
 */
export interface Seal {
  /** Human tasks that were opened while the variable was set, or the element that worked it out from such a one. */
  readonly tasks?: readonly string[];
  /** Elements whose child runs had the variable. The run cannot tell whether those asked anybody. */
  readonly calls?: readonly string[];
  /** A person or a child run has given this variable. */
  readonly answered?: true;
  /** The task or call whose answer last changed it. That element may change it again. */
  readonly author?: string;
}

/** By the names of their variables. */
export type Seals = Readonly<Record<string, Seal>>;

/** An element that asks people, or that starts a process or a case. */
export interface Holder {
  readonly id: string;
  readonly among: 'tasks' | 'calls';
}

/** Stands for the run's parent among the holders of a seal. No element can have this id. */
const PARENT = '';

/** The seals that change when the holder gets to see these variables. */
export function sealShown(seals: Seals, holder: Holder, names: readonly string[]): Seals {
  return changedSeals(seals, names, (seal) => withHolder(seal, holder));
}

/** The seals that change when the holder's answer sets `values` over the variables as they were `before`. */
export function sealAnswer(seals: Seals, holder: Holder, values: JsonObject, before: JsonObject): Seals {
  return changedSeals(seals, Object.keys(values), (seal, name) => ({
    ...withHolder(seal, holder),
    answered: true,
    author: sameJson(values[name], own(before, name)) ? seal.author : holder.id,
  }));
}

/** What an element works out from a variable that a person has seen is sealed like that variable. */
export function sealDerived(seals: Seals, id: string, terms: readonly Term[], values: JsonObject): Seals {
  const isDerived = Object.entries(seals).some(([name, { tasks }]) => tasks && mayRead(terms, name));
  return isDerived ? sealShown(seals, { id, among: 'tasks' }, Object.keys(values)) : {};
}

/** The holders other than this element, unless the present value is the element's own answer. */
export function otherHolders(
  seals: Seals,
  name: string,
  id: string,
): Required<Pick<Seal, 'tasks' | 'calls'>> {
  const { tasks = [], calls = [], author } = own(seals, name) ?? {};
  const others = (ids: readonly string[]): string[] => ids.filter((each) => each !== id && author !== id);
  return { tasks: others(tasks), calls: others(calls) };
}

export function isSealedAgainst(seals: Seals, name: string, id: string): boolean {
  return Object.values(otherHolders(seals, name, id)).flat().length > 0;
}

/** The `sealed` of a child's start: which of its variables it may change only by naming them. Nothing, if none. */
export function sealedForChild(
  seals: Seals,
  id: string,
  inputs: readonly { readonly name: string; readonly value?: Term }[] = [],
): string[] | undefined {
  const sealed = Object.keys(seals).filter((name) => isSealedAgainst(seals, name, id));
  const mapped = inputs.filter(({ value = '' }) => sealed.some((name) => mayRead([value], name)));
  const names = inputs.length > 0 ? mapped.map(({ name }) => name) : sealed;
  return names.length > 0 ? names : undefined;
}

/** The seals that a run begins with, from the input of its start. */
export function inheritedSeals({ sealed = [] }: JsonObject): Seals {
  return sealShown({}, { id: PARENT, among: 'calls' }, sealed as string[]);
}

/** Two ids are enough to tell that there is another holder than any given one, and they keep a seal small. */
function withHolder(seal: Seal, { id, among }: Holder): Seal {
  return { ...seal, [among]: [...new Set([...(seal[among] ?? []), id])].slice(0, 2) };
}

function changedSeals(
  seals: Seals,
  names: readonly string[],
  change: (seal: Seal, name: string) => Seal,
): Seals {
  return Object.fromEntries(
    names
      .map((name) => [name, change(own(seals, name) ?? {}, name)] as const)
      .filter(([name, seal]) => !sameJson(seal as Json, own(seals, name) as Json | undefined)),
  );
}
