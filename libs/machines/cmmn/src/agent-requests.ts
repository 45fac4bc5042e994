import { DECLINED, type CaseRequest, type OfferedItem } from '@pawl/calls';
import {
  own,
  PawlError,
  sameJson,
  type Trigger,
  type Failure,
  type Gate,
  type Json,
  type JsonObject,
  type Outcome,
} from '@pawl/kernel';
import { isLiteral } from '@pawl/model-elements';
import { validate } from '@pawl/schema';
import { closest } from 'fastest-levenshtein';
import { balanceOf } from './accounts.ts';
import { choicesOf, openInputsOf, startManually, type Choice } from './commands.ts';
import { kindOf } from './kinds/index.ts';
import { valuesOf } from './kinds/kind.ts';
import { occurs, toolNameOf } from './model.ts';
import { effectOf } from './state.ts';
import { failureOf, type CaseDecisionBuilder } from './decision-builder.ts';

type Call = CaseRequest & { readonly ask: 'call' };

/** Answers an agent in case mode. A call that the case takes up is answered when its item ends. */
export function handleAgentRequest(
  builder: CaseDecisionBuilder,
  { child, id, body }: Trigger & { type: 'request' },
): void {
  const request = body as unknown as CaseRequest;
  const answer = (outcome: Outcome): void =>
    builder.record({ type: 'request.answered', data: { child, id, outcome } });
  const choices = startableBy(builder, child);
  if (request.ask === 'offer') {
    const error = misspeltGate(builder, request.gates);
    if (error) {
      answer({ ok: false, error });
      return;
    }
    const items = offerOf(
      builder,
      choices.filter(({ instance }) => instance ?? request.discretionary),
    );
    const spent = builder.state.safeguards && balanceOf(builder.state, child);
    answer({ ok: true, value: { at: builder.now.at, items, spent } as unknown as Json });
    return;
  }

  const choice = choices.find(({ item }) => toolNameOf(item.id) === request.name);
  let inputs: JsonObject = {};
  const error = failureOf(() => {
    inputs = inputsOf(builder, choice, request);
  });
  if (error) answer({ ok: false, error: { ...error, reason: DECLINED } });
  else if (choice) {
    const { grant, gates, gatedBy } = request;
    startManually(builder, choice, { inputs, request: { child, id }, grant, gates, gatedBy });
  }
}

/** A gate that misspells its item would let the real one through. `case:start` names the start of any case. */
function misspeltGate(
  { state: { model } }: CaseDecisionBuilder,
  gates: readonly Gate[] = [],
): Failure | undefined {
  const names = Object.keys(model.items).map(toolNameOf);
  const unknown = gates
    .flatMap(({ tools }) => tools)
    .find((name) => name.startsWith(toolNameOf('')) && name !== 'case:start' && !names.includes(name));
  if (unknown === undefined) return undefined;
  const message = `approvalNamespaces names ${unknown}, which is no item of the case ${model.id}. Did you mean ${closest(unknown, names)}?`;
  return { code: 'AGENT_SPEC_ERROR', message };
}

/** What the agent's stage has enabled or leaves to discretion. An item that names roles is for people. */
function startableBy(builder: CaseDecisionBuilder, child: string): Choice[] {
  const agent = builder.state.instances.find((instance) => effectOf(instance) === child);
  if (!agent) return [];
  return choicesOf(builder).filter(
    ({ item, stage, actions }) =>
      stage === agent.stage &&
      actions.includes('start') &&
      item.roles.length === 0 &&
      !occurs(item) &&
      item.id !== agent.item,
  );
}

/** An item whose inputs have no value yet, or whose tool is not registered, is left out with a warning. */
function offerOf(builder: CaseDecisionBuilder, choices: readonly Choice[]): OfferedItem[] {
  const offered = new Map<string, OfferedItem>();
  for (const choice of choices) {
    const { id } = choice.item;
    const error = failureOf(() =>
      offered.set(id, offered.get(id) ?? toolOf(builder, choice, builder.now.at)),
    );
    if (error) builder.warn(`${id} was not offered to an agent: ${error.message}`);
  }
  return [...offered.values()];
}

function toolOf(builder: CaseDecisionBuilder, { item, instance }: Choice, at: number): OfferedItem {
  if (!instance && isBoundLater(item)) {
    throw new PawlError(
      'TOOL_NOT_ALLOWED',
      'Its inputs could change while it waits for its entry criteria. Use an applicabilityRule instead.',
    );
  }
  const scope = { ...builder.scope(instance?.cause), at };
  return {
    name: toolNameOf(item.id),
    description: item.documentation ?? item.name ?? item.id,
    schema: openInputsOf(builder, item),
    calls: item.kind === 'task' ? item.type : undefined,
    bound:
      'inputs' in item
        ? (kindOf(item).bound?.(item, scope, builder.state.tools) ?? valuesOf(item, scope))
        : {},
  };
}

/** A discretionary item reads its inputs when it enters, which may be long after a gate has seen them. */
function isBoundLater(item: Choice['item']): boolean {
  return item.entry.length > 0 && 'inputs' in item && item.inputs.some(({ value = '' }) => !isLiteral(value));
}

/** Checks a call against the case as it is now, and gives the inputs that were left to the agent. */
function inputsOf(
  builder: CaseDecisionBuilder,
  choice: Choice | undefined,
  { name, args, offeredAt }: Call,
): JsonObject {
  if (!choice) throw new PawlError('TOOL_NOT_ALLOWED', `The case no longer allows ${name}.`);
  const { bound, schema } = toolOf(builder, choice, offeredAt);
  const changed = Object.keys(bound).find((key) => !sameJson(bound[key], own(args, key)));
  if (changed !== undefined) {
    throw new PawlError(
      'TOOL_NOT_ALLOWED',
      `${name} did not run: the case sets its ${changed}, and now to another value.`,
    );
  }
  const inputs = Object.fromEntries(Object.entries(args).filter(([key]) => !Object.hasOwn(bound, key)));
  const problems = validate(schema, inputs);
  if (problems.length > 0)
    throw new PawlError('TOOL_INVALID_ARGUMENTS', `${name} did not run: ${problems.join('; ')}`);
  return inputs;
}
