import { LIMITS, PawlError } from '@pawl/kernel';
import { holds, valueOf } from '@pawl/model-elements';
import { checkSize, MOST, PROCESS_LIMIT } from './limits.ts';
import type { Loop } from './process.ts';
import type { Tally, Token } from './state.ts';
import type { ProcessDecisionBuilder } from './decision-builder.ts';

/** Fixes what the instances of a multi-instance activity will be. */
export function beginLoop(builder: ProcessDecisionBuilder, token: Token, { over }: Loop): void {
  const value = builder.evaluate(token, (scope) => valueOf(over, scope));
  const items = Array.isArray(value) ? value : undefined;
  const count = items?.length ?? (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value);
  if (typeof count !== 'number' || !Number.isInteger(count) || count < 0) {
    throw new PawlError(
      'EXPRESSION_ERROR',
      `${JSON.stringify(over)} is neither a list nor a number of instances.`,
    );
  }
  if (count > MOST.instances) {
    throw new PawlError(PROCESS_LIMIT, `It would have ${count} instances, and may have ${MOST.instances}.`);
  }
  builder.effort += checkSize('Its items', value) / LIMITS.valueBytes;
  builder.record({ type: 'process.multiplied', data: { token: token.id, count, items } });
}

export function hasRoom({ count, begun, completed }: Tally, { sequential }: Loop): boolean {
  return begun < count && begun - completed < (sequential ? 1 : MOST.instancesAtOnce);
}

export function beginInstance(
  builder: ProcessDecisionBuilder,
  { id, node }: Token,
  { begun, items }: Tally,
  { item }: Loop,
): void {
  const variables = {
    loopCounter: begun + 1,
    ...(item !== undefined && { [item]: items ? items[begun] : begun + 1 }),
  };
  builder.create('process.arrived', { node, parent: id, index: begun, variables });
}

/** An instance is done. If that meets the completion condition, so is the activity. */
export function completeInstance(builder: ProcessDecisionBuilder, instance: Token, index: number): void {
  const whole = builder.token(instance.parent);
  const { loop } = builder.node(instance.node);
  if (!whole?.tally || !loop) return;
  const { count, begun, completed, resultBytes } = whole.tally;
  const { collect: gathered, until } = loop;

  const result = gathered ? builder.evaluate(instance, (scope) => valueOf(gathered.result, scope)) : null;
  const bytes = checkSize('The results of its instances', result, resultBytes);
  const numbers = {
    numberOfInstances: count,
    numberOfCompletedInstances: completed + 1,
    numberOfActiveInstances: begun - completed - 1,
  };
  const enough = until !== undefined && builder.evaluate(instance, (scope) => holds(until, scope), numbers);

  builder.record({ type: 'process.collected', data: { token: whole.id, index, result, bytes } });
  builder.remove(instance, 'process.left');
  if (!enough) return;
  builder.empty(whole.id);
  builder.record({ type: 'process.satisfied', data: { token: whole.id } });
}
