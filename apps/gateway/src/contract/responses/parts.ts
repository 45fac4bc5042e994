import type { Json, JsonObject } from '@pawl/kernel';
import { z } from 'zod';

export const json = z.unknown() as z.ZodType<Json>;
export const object = z.looseObject({}) as z.ZodType<JsonObject>;
export const strings = z.array(z.string());
export const time = z.iso.datetime();

export function pageOf(item: z.ZodType): z.ZodObject {
  return z.object({ items: z.array(item), next: z.string().nullable().describe('Null on the last page.') });
}

export const failure = z.object({ code: z.string(), message: z.string(), reason: z.string().optional() });
