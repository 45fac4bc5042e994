/** Only letters that have a case count, because most scripts without one also put no space between words. */
const WORD_CHARACTER = '[\\p{Cased_Letter}\\p{N}_]';

/**
 * The label that a model's answer gives. An exact answer wins. Otherwise the answer must hold exactly one label, as
 * whole words. One that only stands inside a longer label does not count, so `not ok` is never read as `ok`.
 */
export function chooseLabel(answer: string, labels: readonly string[]): string | undefined {
  let rest = answer.trim();
  if (labels.includes(rest)) return rest;
  const named: string[] = [];
  for (const label of labels.toSorted((a, b) => b.length - a.length)) {
    const without = rest.replace(patternOf(label), '\n');
    if (without !== rest) named.push(label);
    rest = without;
  }
  return named.length === 1 ? named[0] : undefined;
}

function patternOf(label: string): RegExp {
  const literal = label.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  return new RegExp(`(?<!${WORD_CHARACTER})${literal}(?!${WORD_CHARACTER})`, 'giu');
}
