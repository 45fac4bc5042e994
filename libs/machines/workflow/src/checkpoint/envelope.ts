import { isJsonObject, NAMESPACE, PawlError, safeParse, type Json, type JsonObject } from '@pawl/kernel';
import { z } from 'zod';

const count = z.int().min(0);

const sliceSchema = z.object({
  cursor: z.string(),
  blackboard: z.custom<JsonObject>(isJsonObject),
  budget: z.object({ steps: count, tokens: count }),
  visits: z.record(z.string(), count).default({}),
});

const envelopeSchema = z.object({
  v: z.literal(1),
  seq: count,
  workflow_hash: z.string(),
  state: sliceSchema,
  ts_ms: z.number().optional(),
  run_id: z.string().optional(),
});

/** All that a run needs to go on from between two nodes of its main frame. */
export type Slice = z.output<typeof sliceSchema>;
export type Envelope = z.output<typeof envelopeSchema>;

export interface Resume {
  readonly server: string;
  readonly key: string;
  /** By default, the latest. */
  readonly seq?: number;
  readonly force?: boolean;
}

export function stateTool({ server }: { readonly server: string }, operation: 'put' | 'get'): string {
  return `${server}:state.${operation}`;
}

/** A server may answer `state.get` with the envelope itself, or with what was put: `{ state: envelope }`. */
export function envelopeIn(answer: Json): Envelope | undefined {
  const bare = isJsonObject(answer) && !('workflow_hash' in answer) ? answer.state : answer;
  return safeParse(envelopeSchema, bare).data;
}

/** Throws `INVALID_INPUT`. */
export function parseResume(text: string, force: boolean | undefined): Resume {
  const [, server = '', key, seq] = /^([^:]*):(.+?)(?:@(\d{1,15}))?$/s.exec(text) ?? [];
  if (key === undefined || !NAMESPACE.test(server)) {
    throw new PawlError('INVALID_INPUT', 'resume must be server:key, or server:key@seq.');
  }
  return { server, key, seq: seq === undefined ? undefined : Number(seq), force };
}
