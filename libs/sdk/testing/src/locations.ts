import { fileURLToPath } from 'node:url';
import { z } from 'zod';

export const pathSchema = z.union([z.string().min(1), z.instanceof(URL)], 'expected a path or a file URL');

export const sourceSchema = z.union(
  [pathSchema, z.object({ file: z.string(), source: z.string() })],
  'expected a path, a file URL or { file, source }',
);

export function isPath(value: unknown): value is string | URL {
  return typeof value === 'string' || value instanceof URL;
}

export function pathOf(location: string | URL): string {
  return typeof location === 'string' ? location : fileURLToPath(location);
}
