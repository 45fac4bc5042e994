import { MODEL_REF, parseRef } from '@pawl/calls';
import { descriptorOf } from '@pawl/definitions';
import {
  contextText,
  grantOf,
  own,
  sameJson,
  type Confinement,
  type Failure,
  type JsonObject,
  type Start,
} from '@pawl/kernel';

/** The limits of a user or a token's entry, or nothing if it has none. */
export function confinementOf({ definitions, context }: Confinement): Confinement | undefined {
  return definitions || context ? { definitions, context } : undefined;
}

/** The start as a confined starter makes it: their context wins over the request's, member by member. */
export function confineStart(start: Start, confinement = start.confinement): Start {
  if (!confinement) return start;
  const context = confinement.context ? { ...start.context, ...confinement.context } : start.context;
  return { ...start, context, confinement };
}

/** Takes `name` or `name@3`. */
export function allowsDefinition({ definitions }: Confinement, ref: string): boolean {
  return definitions?.includes(parseRef(ref, MODEL_REF)?.name ?? '') ?? true;
}

/** Whether a run's context has every member of the confinement's. As in lists, `7` and `"7"` are one value. */
export function allowsContext({ context: required = {} }: Confinement, context: JsonObject = {}): boolean {
  return Object.entries(required).every(([key, value]) => {
    const text = contextText(required, key);
    return text === undefined ? sameJson(value, own(context, key)) : text === contextText(context, key);
  });
}

/**
 * Why a start lies outside its definitions. An inline graph is no definition, so only a run that was itself allowed
 * may start one, and what that graph starts is checked in turn.
 */
export function definitionRefusal(start: Start): Failure | undefined {
  const { confinement, type, input } = start;
  if (!confinement?.definitions) return undefined;
  const keys = descriptorOf(type).inputKeys;
  const ref = input[keys.ref];
  const isNamed = typeof ref === 'string';
  if (isNamed ? allowsDefinition(confinement, ref) : keys.inline !== undefined && grantOf(start))
    return undefined;
  return {
    code: 'FORBIDDEN',
    message: `${isNamed ? JSON.stringify(ref) : 'An inline workflow'} is not among the definitions that this caller may start: ${confinement.definitions.join(', ') || 'none'}.`,
  };
}

/** A fork is bound by the limits of both its run and its forker. Choosing a `ref` adds that one to the run's. */
export function forkConfinement(
  ofRun: Confinement | undefined,
  ofForker: Confinement = {},
  chosenRef?: string,
): Confinement | undefined {
  const inherited = ofRun?.definitions?.concat(parseRef(chosenRef ?? '', MODEL_REF)?.name ?? []);
  return confinementOf({
    definitions: inherited?.filter((name) => allowsDefinition(ofForker, name)) ?? ofForker.definitions,
    context: ofForker.context ?? ofRun?.context,
  });
}
