// A document is read leniently: a member of the wrong type counts as absent.
import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';

export function objectOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function textsOf(value: Json | undefined): string[] {
  return listOf(value).filter((item) => typeof item === 'string');
}

/** At most `chars` characters of a description, on one line. */
export function shorten(text: string, chars: number): string {
  const line = text
    .slice(0, 2 * chars)
    .replace(/<\/?p>/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();
  return (line.length > chars ? `${line.slice(0, chars - 1)}…` : line).toWellFormed();
}
