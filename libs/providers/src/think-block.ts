/** A server with no parser for a model's reasoning leaves it in the text, as a block before the answer. */

const OPENING = '<think>';
const CLOSING = '</think>';

/**
 * The text after a leading block. Some chat templates write the opening tag themselves, so that only the closing one
 * comes. Prose may quote that tag, so it counts only before JSON, in which no line can start with it.
 */
export function withoutThinkBlock(text: string, expectsJson: boolean): string {
  const opens = text.trimStart().startsWith(OPENING);
  const closing = opens ? CLOSING : `\n${CLOSING}`;
  const end = opens || expectsJson ? text.indexOf(closing) : -1;
  return end === -1 ? text : text.slice(end + closing.length).trimStart();
}

/** Passes on the pieces of a streamed text, without a leading block. */
export function skippingThinkBlock(onText: (text: string) => void): (text: string) => void {
  let place: 'start' | 'inside' | 'after' | 'answer' = 'start';
  let leadingSpace = '';
  let held = '';
  return (piece) => {
    held += piece;
    if (place === 'start') {
      const start = held.trimStart();
      leadingSpace += held.slice(0, held.length - start.length);
      held = start;
      if (held.startsWith(OPENING)) place = 'inside';
      else if (OPENING.startsWith(held)) return;
      else [place, held] = ['answer', leadingSpace + held];
    }
    if (place === 'inside') {
      const end = held.indexOf(CLOSING);
      held = held.slice(end === -1 ? -CLOSING.length : end + CLOSING.length);
      if (end === -1) return;
      place = 'after';
    }
    if (place === 'after') held = held.trimStart();
    if (held === '') return;
    place = 'answer';
    onText(held);
    held = '';
  };
}
