import { ITEM_ACTIONS, ITEM_KINDS, ITEM_STATES, type Plan } from '@pawl/cmmn';
import { z } from 'zod';
import { failure, object, strings, time } from './parts.ts';

export const plan = z.object({
  variables: object,
  items: z
    .array(
      z.object({
        item: z.string(),
        instance: z.int().optional().describe('Absent for a discretionary item that may be planned.'),
        stage: z.int().optional().describe('The instance that holds it.'),
        kind: z.enum(ITEM_KINDS),
        name: z.string().optional(),
        documentation: z.string().optional(),
        state: z.enum([...ITEM_STATES, 'discretionary']),
        required: z.boolean(),
        roles: strings,
        actions: z.array(z.enum(ITEM_ACTIONS)).describe('What the caller may do with it now.'),
        inputs: object.optional().describe('JSON Schema of the inputs that `start` takes.'),
        error: failure.optional(),
        taskId: z.string().optional(),
        runId: z.string().optional(),
        dueAt: time.optional(),
      }),
    )
    .describe('Each stage is followed by what it holds. The first is the case plan model.'),
}) satisfies z.ZodType<Plan>;
