import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { marked } from 'marked';

export const ROOT = resolve(import.meta.dirname, '../../..');

const read = (file) => readFileSync(join(ROOT, file), 'utf8');

export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const lexed = new Map();

/** A page's Markdown tokens of one type, at any depth. */
export function tokensOf(page, type) {
  if (!lexed.has(page)) {
    const tokens = [];
    marked.walkTokens(marked.lexer(read(page)), (token) => void tokens.push(token));
    lexed.set(page, tokens);
  }
  return lexed.get(page).filter((token) => token.type === type);
}

/** Every code block. Its `name` gives the page, the language, and its place among those: `docs/mcp.md json 1`. */
export const BLOCKS = PAGES.flatMap((page) =>
  tokensOf(page, 'code').map(({ lang, text }, index, all) => {
    const place = all.slice(0, index + 1).filter((each) => each.lang === lang).length;
    return { name: `${page} ${lang || 'plain'} ${place}`, page, lang, text };
  }),
);

export const textOf = (name) => BLOCKS.find((block) => block.name === name).text;
