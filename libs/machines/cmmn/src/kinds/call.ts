import { PawlError, type ChildEffect, type RunType } from '@pawl/kernel';
import { changedBy, childRunRequest, valueOf } from '@pawl/model-elements';
import type { ItemOf } from '../model.ts';
import { handedVariables, type Kind } from './kind.ts';

/** Runs a process or a case as a child. Unless the model maps its outputs, it gives back the variables that it changed. */
export function call(type: RunType, key: string): Kind<ItemOf<'processTask' | 'caseTask'>> {
  return {
    request(item, setting) {
      const ref = valueOf(item.ref, setting.scope);
      if (typeof ref !== 'string') throw new PawlError('EXPRESSION_ERROR', `Its ${key} is not text.`);
      return childRunRequest(
        item,
        { type, target: { [key]: ref }, variables: handedVariables(item, setting) },
        setting.seals,
      );
    },
    unmapped: (result, effect) => changedBy(result, (effect as ChildEffect).input),
  };
}
