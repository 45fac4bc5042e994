export const MAX_EXPRESSION_CHARS = 4096;

export type Span =
  | { readonly kind: 'text'; readonly text: string }
  /** `offset` is that of the `${`. */
  | { readonly kind: 'expression'; readonly source: string; readonly offset: number }
  | { readonly kind: 'unclosed'; readonly offset: number };

/** A brace, or a CEL string literal, inside which braces do not count. */
const TOKEN = /[{}]|("""|''')(?:\\[^]|[^])*?(?:\1|$)|(["'])(?:\\[^]|[^\n])*?(?:\2|\n|$)/g;

/** Splits a template into its text and its `${…}` expressions. */
export function* spansOf(template: string): Generator<Span> {
  let from = 0;
  for (let offset = template.indexOf('${'); offset >= 0; offset = template.indexOf('${', from)) {
    const escaped = template[offset - 1] === '\\';
    yield {
      kind: 'text',
      text: escaped ? template.slice(from, offset - 1) + '${' : template.slice(from, offset),
    };
    from = offset + 2;
    if (escaped) continue;
    const source = upToClosingBrace(template.slice(from, from + MAX_EXPRESSION_CHARS + 1));
    if (source === undefined) {
      yield { kind: 'unclosed', offset };
    } else {
      yield { kind: 'expression', source, offset };
      from += source.length + 1;
    }
  }
  yield { kind: 'text', text: template.slice(from) };
}

function upToClosingBrace(text: string): string | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '{') depth++;
    if (token === '}' && depth-- === 0) return text.slice(0, index);
  }
  return undefined;
}
