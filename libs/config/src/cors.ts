import { mapping } from '@pawl/schema';
import { z } from 'zod';

/** A browser's `Origin` header is compared as text, so an entry in any other form would never match. */
function isOrigin(text: string): boolean {
  return /^https?:\/\/[^*]+$/.test(text) && URL.canParse(text) && new URL(text).origin === text;
}

const origin = z
  .string()
  .refine(
    isOrigin,
    'must be an origin as a browser sends it, such as https://shop.example: in lower case, with no path, wildcard or default port.',
  );

export const corsSchema = mapping({ origins: z.array(origin) });
