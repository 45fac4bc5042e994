import { LIMITS } from '@pawl/kernel';
import { mapping } from '@pawl/schema';
import { z } from 'zod';

/** Tools that workers of one's own serve, by namespace and operation. Registering checks them as it does connectors. */
export const externalToolsSchema = z.record(
  z.string(),
  z.record(
    z.string(),
    mapping({
      description: z.string(),
      input: z.record(z.string(), z.json()).optional(),
      repeatable: z.boolean().optional(),
      readOnly: z.boolean().optional(),
      timeoutSeconds: z.number().positive().max(LIMITS.longestToolAttemptSeconds).optional(),
    }),
  ),
);
