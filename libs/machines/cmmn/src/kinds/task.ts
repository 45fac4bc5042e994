import { boundOf, requestOf, schemaOf } from '@pawl/model-elements';
import type { ItemOf } from '../model.ts';
import type { Kind } from './kind.ts';

/** Calls a capability. Without one, it waits for a person to complete it. */
export const task: Kind<ItemOf<'task'>> = {
  request({ type, ...item }, { scope, tools, inputs, grant = { gates: [] } }) {
    if (type === undefined) return undefined;
    const request = requestOf({ ...item, type }, scope, tools, inputs);
    if (request.type === 'tool.requested') return request;
    return { ...request, data: { ...request.data, grant: { ...grant, governed: true } } };
  },
  bound: ({ type, ...item }, scope, tools) =>
    type === undefined ? {} : boundOf({ ...item, type }, scope, tools),
  schema: ({ type, ...item }, tools) => (type === undefined ? undefined : schemaOf({ ...item, type }, tools)),
};
