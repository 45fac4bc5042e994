import type { Json } from '@pawl/kernel';
import {
  holdsTooManyValues,
  InexactJsonError,
  parseExactJson,
  parseResultJson,
  parseTopLevel,
} from '@pawl/schema';
import { decodeUtf8 } from './wire.ts';

/** What a caller sent. One with a `flaw` must be refused, and its value serves only to address the refusal. */
export interface SentJson {
  readonly value: Json;
  /** A sentence that names the first value that cannot be kept. */
  readonly flaw?: string;
}

/** Throws for bytes that are not JSON in UTF-8. */
export function readSentJson(bytes: Uint8Array): SentJson {
  const text = decodeUtf8(bytes);
  try {
    return { value: parseExactJson(text) };
  } catch (error) {
    if (!(error instanceof InexactJsonError)) throw error;
    const value = holdsTooManyValues(text) ? parseTopLevel(text) : parseResultJson(text);
    return { value, flaw: error.message };
  }
}
