import { PawlError } from '@pawl/kernel';
import type { z } from 'zod';

/** Checks what a test passed in, which no compiler may have seen. Throws `INVALID_INPUT`. */
export function check<T>(what: string, schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new PawlError('INVALID_INPUT', `${what} cannot be used. ${problems.join('; ')}`);
}
