import { descriptorOf, DESCRIPTORS, type DefinitionKind } from '@pawl/definitions';
import type { Confinement, Json, JsonObject, RunType, RunView } from '@pawl/kernel';
import {
  allowsDefinition,
  definitionNotFound,
  DefinitionsApi,
  type BaseCore,
  type DefinitionVersion,
} from '@pawl/runtime';

/** A published definition, as A2A and MCP offer it. */
export interface Offer {
  readonly kind: DefinitionKind;
  readonly name: string;
  /** `name`, or `name@3` if that version was asked for. */
  readonly ref: string;
  readonly version: number;
  readonly type: RunType;
  describe(): string;
  /** Whether agents can load it, but it cannot be started. */
  isOnlySkill(): boolean;
}

/** Throws `DEFINITION_NOT_FOUND`, also for one that is not among the user's definitions. */
export async function findOffer(
  core: BaseCore,
  user: Confinement,
  wanted: { kind: string; ref: string },
): Promise<Offer> {
  if (!allowsDefinition(user, wanted.ref)) throw definitionNotFound(wanted.kind, wanted.ref);
  return offerOf(core, await new DefinitionsApi(core).get(wanted.kind, wanted.ref), wanted.ref);
}

function offerOf(core: BaseCore, { kind, ref: name, version, source }: DefinitionVersion, ref = name): Offer {
  const { reader, runTypes } = DESCRIPTORS[kind];
  return {
    kind,
    name,
    ref,
    version,
    type: runTypes[0],
    describe: () => reader.describe?.(source, core.settings.defaults) ?? `Runs the ${kind} ${name}.`,
    isOnlySkill: () => reader.isOnlySkill?.(source, core.settings.defaults) ?? false,
  };
}

/** Each gateway's latest list. A version never changes, so its source is parsed for its description only once. */
const latestOffers = new WeakMap<object, ReadonlyMap<string, Offer>>();

export async function listOffers(core: BaseCore, user: Confinement): Promise<Offer[]> {
  const offers = new Map<string, Offer>();
  for (const definition of await new DefinitionsApi(core).listCurrent()) {
    const key = `${definition.kind}/${definition.ref}@${definition.version}`;
    offers.set(key, latestOffers.get(core)?.get(key) ?? withDescriptionKept(offerOf(core, definition)));
  }
  latestOffers.set(core, offers);
  return [...offers.values()].filter((offer) => !offer.isOnlySkill() && allowsDefinition(user, offer.name));
}

function withDescriptionKept(offer: Offer): Offer {
  const description = offer.describe();
  const isOnlySkill = offer.isOnlySkill();
  return { ...offer, describe: () => description, isOnlySkill: () => isOnlySkill };
}

/** The input of a run that begins with these values. They can name neither another definition nor an inline one. */
export function inputFor({ type, ref }: Offer, values: JsonObject): JsonObject {
  const keys = descriptorOf(type).inputKeys;
  return { ...(keys.variables === undefined ? values : { [keys.variables]: values }), [keys.ref]: ref };
}

/** Whether its runs can share a conversation. */
export function hasConversations({ type }: Offer): boolean {
  return type === 'agent:run';
}

/** The field of the output that is the answer, for the types of run that have one. */
const ANSWERS: Partial<Record<RunType, string>> = { 'agent:run': 'text', 'workflow:run': 'result' };

export function answerOf({ type, output = {} }: RunView): string {
  const field = ANSWERS[type];
  return textOf(field === undefined ? output : (output[field] ?? null));
}

export function textOf(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
