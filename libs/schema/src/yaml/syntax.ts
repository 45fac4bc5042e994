import { LIMITS, LONE_SURROGATE } from '@pawl/kernel';
import {
  CST,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  parseDocument,
  Parser,
  type Document,
  type ErrorCode,
  type LineCounter,
  type Node,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { excerpt } from '../problem.ts';

export interface Flaw {
  readonly offset: number;
  readonly message: string;
}

export const TOO_DEEP = `Lists and mappings nest deeper than ${LIMITS.nesting} levels. Flatten them.`;
const MAX_ALIASES = 100;
const MAX_TOKENS = 100_000;
const QUOTE_IT = 'If the value is text, put it in quotes.';
/** One word in curly quotes, which YAML would keep as part of the word. */
const CURLY_QUOTED = /^[“”„‘’]\S+[“”‘’]$/;

const ADVICE: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: `A value holds ": ", or the next line is indented too far. ${QUOTE_IT}`,
  MULTIPLE_DOCS: 'A second YAML document starts here. Keep one.',
  NON_STRING_KEY: 'A key must be plain text.',
  TAB_AS_INDENT: 'YAML is indented with spaces. Replace the tab.',
  TAG_RESOLVE_FAILED: `A value that starts with ! is a YAML tag, and this one is not known. ${QUOTE_IT}`,
};

/** Parses YAML into a document that is safe to expand, or says why not. Fills `lines` as it goes. */
export function parseSyntax(source: string, lines: LineCounter): Document | Flaw[] {
  const excess = findExcess(source, lines);
  if (excess) return [excess];
  // The library's check for duplicate keys is quadratic, so `findDuplicates` stands in for it.
  const options = { schema: 'core', stringKeys: true, uniqueKeys: false, resolveKnownTags: false };
  const document = parseDocument(source, { ...options, prettyErrors: false });
  // Later syntax errors mostly follow from the first.
  const error = document.errors[0] ?? document.warnings[0];
  if (error) return [explain(error, source)];
  const flaws = inspect(document);
  return flaws.length > 0 ? flaws : document;
}

function explain({ code, message, pos: [offset] }: YAMLError, source: string): Flaw {
  if (/^.*\u00A0/.test(source.slice(offset))) {
    return { offset, message: 'This line holds a no-break space (U+00A0). Replace it with a plain space.' };
  }
  if (/^[^:]*: +\*/.test(source.slice(source.lastIndexOf('\n', offset - 1) + 1).split('\n', 1)[0] ?? ''))
    return { offset, message: `A value that starts with * is a YAML alias. ${QUOTE_IT}` };
  // The library quotes the source after a colon, and that may be a secret.
  const reason = excerpt(message.replace(/: .*/s, ''), 120);
  return { offset, message: ADVICE[code] ?? `This is not valid YAML: ${reason}.` };
}

/** Stops at the first token past a limit, before anything recurses into it. */
function findExcess(source: string, lines: LineCounter): Flaw | undefined {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let tokens = 0;
  let aliases = 0;
  let previous = '';
  for (const lexeme of new Lexer().lex(source)) {
    const { offset } = parser;
    if (++tokens > MAX_TOKENS) {
      return { offset, message: `The YAML has more than ${MAX_TOKENS} tokens. Shorten it.` };
    }
    Array.from(parser.next(lexeme));
    // Beside the collections, the stack holds the document and one scalar.
    if (parser.stack.length > LIMITS.nesting + 2) return { offset, message: TOO_DEEP };
    if (previous !== CST.SCALAR && CST.tokenType(lexeme) === 'alias' && ++aliases > MAX_ALIASES) {
      return { offset, message: `There are more than ${MAX_ALIASES} aliases. Write the values out.` };
    }
    previous = lexeme;
  }
  return undefined;
}

/** Finds duplicate keys, curly quotes, text that is not Unicode, and aliases that lead nowhere or that expand past the size of a file. */
function inspect(document: Document): Flaw[] {
  const flaws: Flaw[] = [];
  /** An anchor has no size while its own node is open, which is how a cycle shows. */
  const sizes = new Map<string, number | undefined>();
  let repeated = 0;

  const measure = (node: unknown): number => {
    if (!isNode(node)) return 0;
    if (isAlias(node)) {
      const size = sizes.get(node.source);
      repeated += size ?? 0;
      if (size === undefined) {
        flaws.push(at(node, `A value that starts with * must name an earlier, closed anchor. ${QUOTE_IT}`));
      } else if (repeated > LIMITS.fileBytes && flaws.length === 0) {
        flaws.push(at(node, `Aliases repeat more than ${LIMITS.fileBytes} characters. Use fewer.`));
      }
      return size ?? 0;
    }
    if (node.anchor) sizes.set(node.anchor, undefined);
    if (isMap(node)) for (const flaw of findDuplicates(node)) flaws.push(flaw);
    if (isScalar(node) && node.type === 'PLAIN' && CURLY_QUOTED.test(String(node.value))) {
      flaws.push(at(node, 'This line holds curly quotes. Replace them with plain ones.'));
    }
    if (isScalar(node) && !String(node.value).isWellFormed())
      flaws.push(at(node, `This text ${LONE_SURROGATE}`));
    const own = isScalar(node) ? String(node.value).length : 0;
    const size = childrenOf(node).reduce<number>((sum, child) => sum + measure(child), own + 1);
    if (node.anchor) sizes.set(node.anchor, size);
    return size;
  };

  measure(document.contents);
  return flaws;
}

function childrenOf(node: Node): unknown[] {
  if (isMap(node)) return node.items.flatMap(({ key, value }) => [key, value]);
  return isSeq(node) ? node.items : [];
}

function* findDuplicates(map: YAMLMap): Generator<Flaw> {
  const seen = new Set<string>();
  for (const { key } of map.items) {
    if (!isScalar(key)) continue;
    const name = String(key.value);
    if (seen.has(name)) yield at(key, `The key "${excerpt(name, 60)}" is given twice. Keep one.`);
    seen.add(name);
  }
}

function at(node: Node, message: string): Flaw {
  return { offset: node.range?.[0] ?? 0, message };
}
