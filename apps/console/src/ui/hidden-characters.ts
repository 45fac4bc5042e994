import { EMOJI_OR_HIDDEN } from '@pawl/kernel';

export interface Piece {
  readonly text: string;
  /** The text then names the characters, as in `U+202E`. */
  readonly hidden: boolean;
}

/** Names the characters that would hide or reorder what a person reads. */
export function reveal(text: string): Piece[] {
  const pieces: Piece[] = [];
  let from = 0;
  for (const { 1: hidden, index } of text.matchAll(EMOJI_OR_HIDDEN)) {
    if (hidden === undefined) continue;
    pieces.push({ text: text.slice(from, index), hidden: false });
    pieces.push({ text: Array.from(hidden, nameOf).join(' '), hidden: true });
    from = index + hidden.length;
  }
  return [...pieces, { text: text.slice(from), hidden: false }].filter((piece) => piece.text !== '');
}

/** Whether any key or string in a value has such characters. */
export function hidesCharacters(value: unknown): boolean {
  if (typeof value === 'string') return reveal(value).some(({ hidden }) => hidden);
  return typeof value === 'object' && value !== null && Object.entries(value).flat().some(hidesCharacters);
}

function nameOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}
