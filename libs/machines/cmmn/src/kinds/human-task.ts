import { groupsOf, humanTaskRequest, replyOf } from '@pawl/model-elements';
import type { ItemOf } from '../model.ts';
import { handedVariables, type Kind } from './kind.ts';

/** Asks its groups through the inbox. One that does not block is done outside Pawl, and asks nobody. */
export const humanTask: Kind<ItemOf<'humanTask'>> = {
  request(item, setting) {
    if (!item.blocking) return undefined;
    return humanTaskRequest(item, groupsOf(item.groups, setting.scope), handedVariables(item, setting));
  },
  resultOf: replyOf,
};
