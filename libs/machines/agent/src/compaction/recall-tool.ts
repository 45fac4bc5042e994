import type { Tool } from '../offer.ts';

/**
 * The model worker adds this tool to a request whose transcript lacks something. The reasoning of stored turns is
 * signed over it, so its wording is a stored format.
 */
export const RECALL: Tool = {
  name: 'pawl:recall',
  alias: 'pawl__recall',
  description:
    'Gives back what was cut or summarised in this conversation. Give a query to search it, or a ref to read.',
  schema: {
    type: 'object',
    properties: {
      query: { type: 'string', maxLength: 500, description: 'Plain words that must all occur.' },
      ref: { type: 'string', maxLength: 40 },
      offset: { type: 'integer', minimum: 0, description: 'Where the next page begins.' },
    },
  },
  readOnly: true,
};
