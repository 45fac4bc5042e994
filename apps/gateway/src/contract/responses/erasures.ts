import type { ErasureView } from '@pawl/runtime';
import { z } from 'zod';

export const erasure = z.object({
  status: z.enum(['erased', 'pending']).describe('One that is `pending` is durable, and finishes by itself.'),
  runs: z.int().describe('How many runs this request found, without their descendants and their copies.'),
}) satisfies z.ZodType<ErasureView>;
