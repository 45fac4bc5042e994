/** Cuts `text` to `limit` characters, never inside a surrogate pair, and says so at the end. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const kept = text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, '');
  return `${kept}\n[cut: ${text.length - kept.length} of ${text.length} characters left out]`;
}
