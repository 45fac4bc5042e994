import { CONVERSATION_ENDS } from '@pawl/runtime';
import { z } from 'zod';
import type { Operation } from '../operation.ts';
import { pageQuery } from '../requests.ts';
import { conversation } from '../responses/conversations.ts';

export const CONVERSATION_OPERATIONS = {
  getConversation: {
    method: 'get',
    path: '/v1/conversations/{id}',
    summary: 'Read what was said in a conversation, oldest first',
    roles: ['caller', 'viewer'],
    query: pageQuery.extend({
      from: z
        .enum(CONVERSATION_ENDS, `must be ${CONVERSATION_ENDS.join(' or ')}`)
        .optional()
        .describe('With `end`, the first page has the newest items, and `next` leads to older ones.'),
    }),
    response: conversation,
    problems: ['CONVERSATION_NOT_FOUND'],
  },
} as const satisfies Record<string, Operation>;
