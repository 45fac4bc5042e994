import { isJsonObject, own, PawlError, sameJson, type Json, type JsonObject } from '@pawl/kernel';
import { isAnswer } from './people.ts';
import { mayRead } from './reads.ts';
import { isSealedAgainst, otherHolders, type Seals } from './seals.ts';
import type { Term } from './term.ts';

/** What an element that names no outputs has received. */
export interface Unmapped {
  readonly element: string;
  /** A `sender` is that of a message or a signal. */
  readonly from: 'sender' | 'person' | 'tool' | 'child';
  readonly values: JsonObject;
}

/** The run that it goes into. */
export interface Destination {
  readonly variables: JsonObject;
  readonly seals: Seals;
  /** Every condition of the model. */
  readonly conditions: readonly Term[];
  /** The variables that only a human task may decide. */
  readonly reserved: readonly string[];
  readonly warn: (message: string) => void;
}

/** A sender chooses the names, so a warning lists only the first few. */
const LISTED = { names: 3, chars: 80 };

/** The members of a result. One that is no object goes under the element's id. */
export function membersOf(element: string, result: Json): JsonObject {
  if (isJsonObject(result)) return result;
  return result === null ? {} : { [element]: result };
}

/** The variables that a child run gives back with another value than it was given. */
export function changedBy(output: Json, { variables }: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(output as JsonObject).filter(
      ([name, value]) => !sameJson(value, own(variables as JsonObject, name)),
    ),
  );
}

/**
 * The values that become variables. Those that would overwrite a protected variable are left out, with a warning.
 * Throws `VARIABLE_CONFLICT` where leaving them out could turn somebody's no into a yes.
 */
export function admitUnmapped(unmapped: Unmapped, destination: Destination): JsonObject {
  const { element, values } = unmapped;
  const barred = Object.keys(values).filter((name) => isBarred(name, unmapped, destination));
  if (barred.length === 0) return values;

  const names = barred
    .slice(0, LISTED.names)
    .map((name) => JSON.stringify(name.slice(0, LISTED.chars)))
    .join(', ');
  const rule = `${element} cannot change ${names}, since the model gives it no output for that.`;
  if (isDecisive(barred, unmapped, destination)) throw new PawlError('VARIABLE_CONFLICT', rule);
  destination.warn(`${rule} The run went on without the change.`);
  const left = new Set(barred);
  return Object.fromEntries(Object.entries(values).filter(([name]) => !left.has(name)));
}

/**
 * A sender overwrites nothing. The others replace what nobody has relied on, so a starter cannot answer in their
 * place.
 */
function isBarred(name: string, { element, from, values }: Unmapped, destination: Destination): boolean {
  const { variables, seals, reserved } = destination;
  const [present, offered] = [own(variables, name), values[name]];
  if (sameJson(present, offered)) return false;
  if (from !== 'person' && from !== 'child' && reserved.includes(name) && isAnswer(offered)) return true;
  if (present === undefined) return false;
  if (from === 'sender') return name !== element || own(seals, name) !== undefined;
  if (name === element) return false;
  // A child has respected the seals of other children itself, since it inherited them.
  return from === 'child'
    ? otherHolders(seals, name, element).tasks.length > 0
    : isSealedAgainst(seals, name, element);
}

/** Whether the run's course may depend on what would be left out. A person's decision counts whole or not at all. */
function isDecisive(
  barred: readonly string[],
  { element, from, values }: Unmapped,
  destination: Destination,
): boolean {
  const { variables, seals, conditions } = destination;
  const steers = (name: string): boolean => mayRead(conditions, name);
  if (from === 'sender') return false;
  if (from !== 'person') return barred.some((name) => own(variables, name) !== undefined && steers(name));
  // The conditions of a parent or a child are not known here.
  const mayCountElsewhere = (name: string): boolean =>
    typeof values[name] === 'boolean' || otherHolders(seals, name, element).tasks.length === 0;
  return Object.keys(values).some(steers) || barred.some(mayCountElsewhere);
}
