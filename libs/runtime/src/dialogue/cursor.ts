import { createHash } from 'node:crypto';
import { invalidInput } from '@pawl/protocol';
import { z } from 'zod';

export const CONVERSATION_ENDS = ['start', 'end'] as const;

/** Where an item is: its run's place in the conversation, then its path in that run. */
export type Position = readonly number[];

/** How far a conversation has been read. */
export interface Cursor {
  readonly from: (typeof CONVERSATION_ENDS)[number];
  /** The next page goes on beyond this. */
  readonly position?: Position;
  /** The last item given from behind the run in progress. That run may yet say more, or take such a message. */
  readonly inLine?: Position;
}

const position = z.array(z.int().min(0)).min(1).optional();
const schema = z.object({ of: z.string(), from: z.enum(CONVERSATION_ENDS), position, inLine: position });

/** Tells a conversation from any other, also from an erased or expired one with the same id. */
export function fingerprintOf(id: string, beganAt: number | undefined): string {
  return createHash('sha256').update(`${beganAt} ${id}`).digest('base64url').slice(0, 12);
}

export function encodeCursor(fingerprint: string, cursor: Cursor): string {
  return Buffer.from(JSON.stringify({ of: fingerprint, ...cursor })).toString('base64url');
}

export function decodeCursor(fingerprint: string, text: string): Cursor {
  const { data } = schema.safeParse(parseJson(Buffer.from(text, 'base64url').toString()));
  if (data?.of === fingerprint) return { from: data.from, position: data.position, inLine: data.inLine };
  throw invalidInput('The cursor is not from this conversation. Pass a page\'s "next" unchanged.');
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
