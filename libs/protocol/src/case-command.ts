import { ITEM_ACTIONS, type CaseCommand } from '@pawl/cmmn';
import { CALLER_ID, copyAsJson } from '@pawl/kernel';
import { z } from 'zod';
import { parseRequest } from './requests.ts';

const ACTIONS = [...ITEM_ACTIONS, 'set'] as const;
const object = z.looseObject({}, 'must be an object').optional();

export const caseCommandSchema = z
  .strictObject({
    action: z.enum(ACTIONS, `must be one of ${ACTIONS.join(', ')}`),
    item: z.string('must be a string').max(256, 'is too long').optional().describe('The id of a plan item.'),
    instance: z
      .int('must be a whole number')
      .optional()
      .describe('By default, the oldest to which the action applies.'),
    inputs: object.describe('With `start`: the inputs that the model leaves open.'),
    variables: object.describe('They are set first, and only if the action applies.'),
    id: z
      .string('must be a string')
      .regex(CALLER_ID, 'must be 1 to 128 letters, digits, "_" or "-"')
      .optional()
      .describe('A case answers the commands with one id once. Choose one if you may retry.'),
  })
  .superRefine(({ action, item, inputs, variables }, context) => {
    const fault = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message });
    if (action !== 'set' && item === undefined) fault('item', 'is required');
    if (action === 'set' && item !== undefined) fault('item', 'does not go with set');
    if (action === 'set' && !variables) fault('variables', 'is required');
    if (action !== 'start' && inputs) fault('inputs', 'goes only with start');
  });

export function parseCaseCommand(body: unknown): CaseCommand & { readonly id?: string } {
  parseRequest(caseCommandSchema, body);
  return copyAsJson(body as CaseCommand);
}
