import { isJsonObject, LIMITS, type Json, type JsonObject } from '@pawl/kernel';
import { outputsOf, valueOf } from '@pawl/notation';
import { checkSize } from './limits.ts';
import type { Inputs } from './process.ts';
import type { Token } from './state.ts';
import type { Stride } from './stride.ts';

/** A variable is set where it already is. A new one belongs to the nearest instance, or else to the process. */
export function write(stride: Stride, token: Token, values: JsonObject): void {
  const holders = stride.lineage(token.id).filter(({ variables }) => variables);
  const holderOf = (name: string): Token | undefined =>
    holders.find(({ variables = {} }) => Object.hasOwn(variables, name)) ?? holders[0];
  stride.effort += checkSize('The new variables', values) / LIMITS.valueBytes;
  for (const holder of holders) {
    const held = Object.entries(values).filter(([name]) => holderOf(name) === holder);
    if (held.length > 0)
      stride.record({ type: 'process.wrote', data: { token: holder.id, values: Object.fromEntries(held) } });
  }
}

/** Sets the node's outputs from its result. A node that names none sets `otherwise`. */
export function keep(stride: Stride, token: Token, result: Json, otherwise = spread(token, result)): void {
  const { outputs } = stride.node(token.node);
  write(
    stride,
    token,
    outputs ? stride.evaluate(token, (around) => outputsOf({ outputs }, result, around)) : otherwise,
  );
}

export function valuesOf(stride: Stride, token: Token, inputs: Inputs): JsonObject {
  const values = stride.evaluate(token, (around) =>
    Object.fromEntries(inputs.map(({ name, value }) => [name, valueOf(value, around)])),
  );
  checkSize('The inputs', values);
  return values;
}

function spread({ node }: Token, result: Json): JsonObject {
  if (isJsonObject(result)) return result;
  return result === null ? {} : { [node]: result };
}
