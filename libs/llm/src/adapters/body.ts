import type { Json, JsonObject, ModelUsage } from '@pawl/kernel';
import { z } from 'zod';
import { BOUNDED, CallFailure, type Reason } from '../failure.ts';

/** A field that only describes the turn: if it is absent or odd, it is unknown. */
export const label = z
  .string()
  .nullish()
  .catch(null)
  .transform((value) => value ?? undefined);
export const tokens = z.int().nonnegative();

/** Any part of a body. It came from `JSON.parse`, and is not walked, however deep it is. */
export const anyJson = z.custom<Json>().optional();

export function parseBody<T>(schema: z.ZodType<T>, body: unknown): T {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  const [issue] = error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`);
  throw new CallFailure('malformed', `Unexpected ${String(issue)}`, BOUNDED);
}

/** For each stop reason: `null` if the turn is usable, or else why it is not. */
export type StopReasons = Readonly<Record<string, Reason | null>>;

/** Throws unless `stop` is a usable ending. Only a malformed turn may come out better when asked again. */
export function checkStop(reasons: StopReasons, stop: string, explanation?: string): void {
  const reason = Object.hasOwn(reasons, stop) ? reasons[stop] : 'unknown_stop';
  if (!reason) return;
  const detail = explanation ? `${stop}: ${explanation}` : stop;
  throw new CallFailure(reason, detail, reason === 'malformed' ? BOUNDED : {});
}

/** Stands for the stop reason when a response gives none. */
export const NO_STOP_REASON = 'no stop reason';

type Breakdown = Partial<Record<keyof ModelUsage, number | null | undefined>>;

export function usageOf(inputTokens: number, outputTokens: number, breakdown: Breakdown): ModelUsage {
  return { inputTokens, outputTokens, ...withoutNulls(breakdown) };
}

/** Responses spell out absent fields as `null`, which costs storage, and which requests may not repeat. */
export function withoutNulls(object: object): JsonObject {
  return Object.fromEntries(Object.entries(object as JsonObject).filter(([, value]) => value != null));
}
