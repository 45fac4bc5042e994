/** Cuts `text` to `limit` characters, never inside a surrogate pair, and says so at the end. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const kept = text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, '');
  return `${kept}\n[cut: ${text.length - kept.length} of ${text.length} characters left out]`;
}

/** An emoji, whose joiners and selectors belong to it, or else a run of characters that cannot be seen, as group 1. */
export const EMOJI_OR_HIDDEN =
  /\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?(?:\u200D\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)*|((?:(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])+)/gu;

/** Writes the characters that cannot be seen as JSON's escapes, so a text that is JSON keeps its value. */
export function escapeHidden(text: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(EMOJI_OR_HIDDEN, (emoji, hidden?: string) => hidden?.replace(/[^]/g, escape) ?? emoji);
}
