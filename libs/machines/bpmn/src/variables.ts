import { LIMITS, PawlError, type Json, type JsonObject } from '@pawl/kernel';
import {
  admitUnmapped,
  mayRead,
  membersOf,
  outputsOf,
  sealAnswer,
  sealDerived,
  sealShown,
  valueOf,
  type Holder,
  type Seals,
  type Unmapped,
} from '@pawl/model-elements';
import { checkSize } from './limits.ts';
import type { Inputs, Node } from './process.ts';
import { conditionsOf, termsReadBy } from './safeguards.ts';
import type { Token } from './state.ts';
import type { ProcessDecisionBuilder } from './decision-builder.ts';

/** A variable is set where it already is. A new one belongs to the nearest instance, or else to the process. */
export function writeVariables(builder: ProcessDecisionBuilder, token: Token, values: JsonObject): void {
  const holders = builder.lineage(token.id).filter(({ variables }) => variables);
  const ownerOf = (name: string): Token | undefined =>
    holders.find(({ variables = {} }) => Object.hasOwn(variables, name)) ?? holders[0];
  builder.effort += checkSize('The new variables', values) / LIMITS.valueBytes;
  for (const holder of holders) {
    const held = Object.entries(values).filter(([name]) => ownerOf(name) === holder);
    if (held.length > 0)
      builder.record({ type: 'process.wrote', data: { token: holder.id, values: Object.fromEntries(held) } });
  }
}

/** Sets the node's outputs from its result. A node that names none sets what it may of `unmapped`. */
export function storeOutputs(
  builder: ProcessDecisionBuilder,
  token: Token,
  result: Json,
  unmapped = membersOf(token.node, result),
): void {
  const node = builder.node(token.node);
  const { outputs } = node;
  const values = outputs
    ? builder.evaluate(token, (scope) => outputsOf({ outputs }, result, scope))
    : admit(builder, token, unmapped);
  const holder = holderOf(node);
  seal(builder, (seals) =>
    holder
      ? sealAnswer(seals, holder, values, builder.variablesOf(token))
      : sealDerived(seals, node.id, termsReadBy(node), values),
  );
  writeVariables(builder, token, values);
}

/** Writes what the instances of a multi-instance activity have given so far into the variable that collects it. */
export function storeLoopResults(builder: ProcessDecisionBuilder, token: Token): void {
  const { id, loop } = builder.node(token.node);
  if (!token.tally || !loop?.collect) return;
  const { into, result } = loop.collect;
  const values = { [into]: [...token.tally.results] };
  seal(builder, (seals) => sealDerived(seals, id, [result], values));
  writeVariables(builder, token, values);
}

/** Seals every variable that the token has, as its node asks people or starts a child. */
export function sealVariables(builder: ProcessDecisionBuilder, token: Token): void {
  const holder = holderOf(builder.node(token.node));
  if (holder) seal(builder, (seals) => sealShown(seals, holder, Object.keys(builder.variablesOf(token))));
}

/** Why the user task at the token cannot take this reply. */
export function replyRefusal(builder: ProcessDecisionBuilder, token: Token, reply: Json): string | undefined {
  const { id, kind, outputs } = builder.node(token.node);
  try {
    if (kind === 'user' && !outputs) admit(builder, token, membersOf(id, reply));
    return undefined;
  } catch (error) {
    if (error instanceof PawlError) return error.message;
    throw error;
  }
}

export function valuesOf(builder: ProcessDecisionBuilder, token: Token, inputs: Inputs): JsonObject {
  const values = builder.evaluate(token, (scope) =>
    Object.fromEntries(inputs.map(({ name, value }) => [name, valueOf(value, scope)])),
  );
  checkSize('The inputs', values);
  return values;
}

/** The values that a node without outputs may set. A script that spells out a variable's name has said so. */
function admit(builder: ProcessDecisionBuilder, token: Token, values: JsonObject): JsonObject {
  const { setup, seals = {} } = builder.state;
  const node = builder.node(token.node);
  if (!setup.safeguards || Object.keys(values).length === 0) return values;
  const isSpelledOut = (name: string): boolean => node.kind === 'script' && mayRead([node.script], name);
  const entries = Object.entries(values);
  const others = Object.fromEntries(entries.filter(([name]) => !isSpelledOut(name)));
  const admitted = admitUnmapped(
    { element: node.id, from: originOf(node), values: others },
    {
      variables: builder.variablesOf(token),
      seals,
      conditions: conditionsOf(Object.values(setup.process.nodes)),
      reserved: setup.safeguards.reserved,
      warn: (message) => builder.warn(message),
    },
  );
  return Object.fromEntries(
    entries.filter(([name]) => !Object.hasOwn(others, name) || Object.hasOwn(admitted, name)),
  );
}

function seal(builder: ProcessDecisionBuilder, change: (seals: Seals) => Seals): void {
  const { setup, seals: before = {} } = builder.state;
  const seals = setup.safeguards ? change(before) : {};
  if (Object.keys(seals).length > 0) builder.record({ type: 'process.sealed', data: { seals } });
}

function holderOf({ id, kind }: Node): Holder | undefined {
  if (kind === 'user') return { id, among: 'tasks' };
  return kind === 'call' ? { id, among: 'calls' } : undefined;
}

function originOf({ kind }: Node): Unmapped['from'] {
  if (kind === 'user') return 'person';
  if (kind === 'call') return 'child';
  return kind === 'catch' ? 'sender' : 'tool';
}
