/** Where to end a piece, best first: before a heading, then after a paragraph, line, sentence, word. */
const BREAKS = [/\n(?=#{1,6} )/g, /\n\n/g, /\n/g, /[.!?] |。/g, / /g];

/** The text from `offset` on, at most `limit` characters of it, ending at a natural break. */
export function pieceAt(text: string, offset: number, limit: number): string {
  const piece = text.slice(offset, offset + limit);
  if (offset + limit >= text.length) return piece;
  for (const pattern of BREAKS) {
    const last = [...piece.matchAll(pattern)].at(-1);
    if (last && last.index >= limit / 3) return piece.slice(0, last.index + last[0].length);
  }
  return piece.replace(/[\uD800-\uDBFF]$/, '');
}

/** Pieces that together are the whole text. */
export function* pieces(text: string, limit: number): Generator<{ offset: number; text: string }> {
  for (let offset = 0; offset < text.length;) {
    const piece = pieceAt(text, offset, limit);
    yield { offset, text: piece };
    offset += piece.length;
  }
}
