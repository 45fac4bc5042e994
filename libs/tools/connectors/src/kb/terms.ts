const ACCENTS = /[\u0300-\u036f]/g;
/** Soft hyphens and their kin, which sit unseen inside a word. A zero-width space or non-joiner parts two words. */
const UNSEEN = /(?![\u200b\u200c])\p{Default_Ignorable_Code_Point}/gu;
/** In scripts without spaces, each character is a term. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const WORD = /[\p{L}\p{M}\p{N}]+/gu;

/** MiniSearch favours passages that match many terms, so these would outweigh a question's subject. */
const FILLER = new Set(
  'a an and are be can do does for how i in is it my of on or the to we what when where which who with'.split(
    ' ',
  ),
);

/** The words of a text, in a form that ignores case and accents. */
export function terms(text: string): string[] {
  const plain = text.normalize('NFKD').replace(ACCENTS, '').replace(UNSEEN, '');
  return foldCase(plain).replace(UNSPACED, ' $& ').match(WORD) ?? [];
}

export function queryTerms(query: string): string[] {
  const all = [...new Set(terms(query))];
  const telling = all.filter((term) => !FILLER.has(term));
  return telling.length > 0 ? telling : all;
}

/** Lower case alone keeps `ß` apart from `ss`, and a word's last sigma from the others. */
function foldCase(text: string): string {
  return text.toLowerCase().toUpperCase().toLowerCase().replaceAll('ς', 'σ');
}
