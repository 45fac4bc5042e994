import type { CaseRequest, Offer, OfferedItem } from '@pawl/calls';
import {
  covers,
  isOwnTool,
  type EffectEvent,
  type Gateable,
  type Grant,
  type JsonObject,
  type DecisionContext,
} from '@pawl/kernel';
import { fail, type Decided } from './events.ts';
import { withAliases, type Tool } from './offer.ts';
import { gateOf } from './spec/spec.ts';
import type { Call, Loop } from './state.ts';

/** The tools of one turn of an agent in case mode. */
export interface TurnOffer {
  readonly turn: number;
  /** When the case made it. */
  readonly at: number;
  readonly tools: readonly (Tool & OfferedItem)[];
  readonly spent?: Offer['spent'];
}

export const offerId = (turn: number): string => `t${turn}o`;

/** Pawl's own tools are no items of a case, so an agent has them whatever is offered. */
export function toolsOf({ offer, setup }: Loop): readonly Tool[] {
  return offer ? [...offer.tools, ...setup.tools.filter(({ name }) => isOwnTool(name))] : setup.tools;
}

/** Ends an agent in case mode that is not a task of a case. */
export function failOutsideCase({ spec }: Loop['setup'], { run }: DecisionContext): Decided | undefined {
  if (spec.mode !== 'case' || run.start.parent?.governed) return undefined;
  return fail('AGENT_SPEC_ERROR', `${spec.name} has "mode: case", so it runs only as a task of a case.`);
}

/** The request for the next turn's tools, if the case has yet to offer them. */
export function askForOffer(
  { setup: { spec }, offer, turn }: Loop,
  { run }: DecisionContext,
): EffectEvent | undefined {
  if (spec.mode !== 'case' || run.start.type === 'ai:generate' || offer?.turn === turn + 1) return undefined;
  const gate = gateOf(spec);
  return request(offerId(turn + 1), {
    ask: 'offer',
    discretionary: spec.discretionaryItems ?? true,
    gates: gate && [gate],
  });
}

/** An allowlist narrows the offer to the items that it names, or whose capabilities it names. */
export function narrowOffer({ setup: { spec }, turn }: Loop, { at, items, spent }: Offer): TurnOffer {
  const list = spec.allowedToolNamespaces;
  const allowed = items.filter(
    ({ name, calls = name }) => list.length === 0 || covers(list, name) || covers(list, calls),
  );
  return { turn: turn + 1, at, tools: withAliases(allowed), spent };
}

/** Gates and approvers see a call of an item as what it comes to: its capability, with every argument. */
export function asItemCall({ offer }: Loop, call: Call): Call {
  const offered = offer?.tools.find(({ name }) => name === call.tool);
  if (!offered) return call;
  return {
    ...call,
    item: offered.name,
    tool: offered.calls ?? offered.name,
    args: { ...call.args, ...offered.bound },
  };
}

/** The schema of those arguments. An approver may edit only what the model could choose. */
export function wholeSchema({ offer }: Loop, { item }: Call): JsonObject | undefined {
  const offered = offer?.tools.find(({ name }) => name === item);
  if (!offered) return undefined;
  const fixed = Object.entries(offered.bound).map(([name, value]) => [name, { const: value }] as const);
  return {
    ...offered.schema,
    properties: { ...(offered.schema.properties as JsonObject), ...Object.fromEntries(fixed) },
  };
}

export function askToCall(
  { offer }: Loop,
  { id, item = '', args }: Call,
  bounds: Gateable & { grant: Grant },
): EffectEvent {
  return request(id, { ask: 'call', name: item, args, offeredAt: offer?.at ?? 0, ...bounds });
}

function request(id: string, body: CaseRequest): EffectEvent {
  return { type: 'request.sent', data: { id, body: body as unknown as JsonObject } };
}
