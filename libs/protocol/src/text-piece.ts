import { jsonBytes, parseJson } from './wire.ts';

/** A piece of what a model is writing. It is not kept: the journal gets the whole turn. */
export interface TextPiece {
  /** The model call. Each of its attempts writes a text of its own. */
  readonly effectId: string;
  readonly attempt: number;
  /** How many UTF-16 code units of that text come before this piece. */
  readonly offset: number;
  readonly text: string;
}

export function encodeTextPiece(piece: TextPiece): Uint8Array {
  return jsonBytes(piece);
}

export function decodeTextPiece(body: Uint8Array): TextPiece {
  return parseJson(body) as TextPiece;
}
