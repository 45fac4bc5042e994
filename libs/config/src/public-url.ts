import { z } from 'zod';
import { isPlainUrl } from './variables.ts';

/** The gateway's address as its clients know it. It is read without a closing slash, so that a path can follow. */
export const publicUrlSchema = z
  .string()
  .refine(
    (url) => isPlainUrl(url) && !/[?#]/.test(url),
    'must be an http or https URL, without a user, a password, a query or a fragment.',
  )
  .transform((url) => new URL(url).href.replace(/\/+$/, ''));
