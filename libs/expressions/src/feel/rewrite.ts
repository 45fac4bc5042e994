import { parseExpression } from 'feelin';
import { parseNumber } from './decimals.ts';

type Node = ReturnType<typeof parseExpression>['topNode'];

/** The name under which the rewritten expression calls `calculate`. */
export const CALCULATE = '__calculate';

/**
 * Turns each `a + b` into a call, since the library lets no operator be replaced, and spells each number so
 * that the library reads it rightly: it takes `1e3` for 1. The scope decides whether `a-b` is one name.
 */
export function rewriteArithmetic(source: string, scope: Record<string, unknown>): string {
  const rewrite = (node: Node): string => {
    const text = source.slice(node.from, node.to);
    if (node.name === 'NumericLiteral') return spellNumber(text);
    const operator = node.name === 'ArithmeticExpression' ? node.getChild('ArithOp') : null;
    const isBinary = operator !== null && operator.from > node.from;
    let [rewritten, copied] = ['', node.from];
    for (let child = node.firstChild; child; child = child.nextSibling) {
      const isOperator = isBinary && child.from === operator.from;
      rewritten += source.slice(copied, child.from);
      rewritten += isOperator ? `, "${source.slice(child.from, child.to)}", ` : rewrite(child);
      copied = child.to;
    }
    rewritten += source.slice(copied, node.to);
    if (!isBinary) return rewritten;
    const sign = source.slice(operator.from, operator.to);
    return `${CALCULATE}(${rewritten}, function(__a, __b) __a ${sign} __b)`;
  };
  return rewrite(parseExpression(source, scope, undefined).topNode);
}

/** Throws for a number that a double would change. */
function spellNumber(literal: string): string {
  const written = String(parseNumber(literal.replace(/\s+/g, '')));
  return written.replace(/^(-?\d)e/, '$1.0e').replace('e+', 'e');
}
