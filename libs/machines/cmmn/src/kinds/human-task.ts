import type { Decision } from '@pawl/kernel';
import { groupsOf, replySchema } from '@pawl/model-elements';
import type { ItemOf } from '../model.ts';
import { handed, type Kind } from './kind.ts';

/** Asks its groups through the inbox. One that does not block is done outside Pawl, and asks nobody. */
export const humanTask: Kind<ItemOf<'humanTask'>> = {
  request(item, setting) {
    if (!item.blocking) return undefined;
    const { id: element, name: title, documentation: description } = item;
    const groups = groupsOf(item.groups, setting.surroundings);
    const payload = { title, description, element, variables: handed(item, setting) };
    return {
      type: 'task.opened',
      data: { groups, question: { kind: 'input', schema: replySchema(item), payload } },
    };
  },
  resultOf: (decision) => (decision as Decision).value ?? null,
};
