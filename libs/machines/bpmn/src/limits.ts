import { jsonSize, LIMITS, PawlError, type Json } from '@pawl/kernel';

/** docs/bpmn.md lists the same figures. */
export const MOST = {
  tokens: 5000,
  instances: 10_000,
  instancesAtOnce: 500,
  /** In a row. Each follows about a thousand events. */
  pauses: 200,
} as const;

/** No boundary catches it, since a model that looped on it would never end. */
export const PROCESS_LIMIT = 'PROCESS_LIMIT';

export function checkSize(what: string, value: Json, besides = 0): number {
  const bytes = jsonSize(value, LIMITS.valueBytes);
  if (bytes + besides <= LIMITS.valueBytes) return bytes;
  throw new PawlError(PROCESS_LIMIT, `${what} take more than ${LIMITS.valueBytes} bytes as JSON.`);
}
