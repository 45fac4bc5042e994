import type { Operation } from '../operation.ts';
import * as requests from '../requests.ts';
import * as responses from '../responses/dead-letters.ts';

export const DEAD_LETTER_OPERATIONS = {
  listDeadLetters: {
    method: 'get',
    path: '/v1/dead-letters',
    summary: 'List the messages that could not be handled, oldest first',
    roles: ['admin'],
    query: requests.pageQuery,
    response: responses.deadLetterPage,
  },
  getDeadLetter: {
    method: 'get',
    path: '/v1/dead-letters/{id}',
    summary: 'Read a dead letter, with its body',
    roles: ['admin'],
    response: responses.deadLetter,
    problems: ['DEAD_LETTER_NOT_FOUND'],
  },
  replayDeadLetter: {
    method: 'post',
    path: '/v1/dead-letters/{id}/replay',
    summary: 'Send a dead letter again to where it came from, and delete it',
    roles: ['admin'],
    response: responses.deadLetterReplay,
    problems: ['DEAD_LETTER_NOT_FOUND', 'DEAD_LETTER_NOT_REPLAYABLE'],
  },
  dropDeadLetter: {
    method: 'delete',
    path: '/v1/dead-letters/{id}',
    summary: 'Delete a dead letter',
    roles: ['admin'],
    response: responses.dropped,
    problems: ['DEAD_LETTER_NOT_FOUND'],
  },
} as const satisfies Record<string, Operation>;
