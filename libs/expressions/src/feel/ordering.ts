import { parseExpression } from 'feelin';

// The library orders values as JavaScript does, so for it `"9,000" <= 1000` holds and `"9" > "10"` does too.
// Each comparison of order is therefore rewritten to pass its operands through `orderable` first.

type Node = ReturnType<typeof parseExpression>['topNode'];

/** The name under which a rewritten expression expects `orderable`. */
export const ORDERABLE = '__orderable';

const PLAIN_DECIMAL = /^-?\d+(\.\d+)?$/;

export function withCheckedOrdering(source: string): string {
  function rewrite(node: Node, replacements: ReadonlyMap<string, string> = new Map()): string {
    let [text, at] = ['', node.from];
    for (const child of childrenOf(node)) {
      text +=
        source.slice(at, child.from) + (replacements.get(spanOf(child)) ?? checked(child, replacements));
      at = child.to;
    }
    return text + source.slice(at, node.to);
  }
  function checked(node: Node, replacements?: ReadonlyMap<string, string>): string {
    const operands = node.name === 'Comparison' ? orderedOperands(node, source) : [];
    if (operands.length === 0) return rewrite(node, replacements);
    const values = operands.map((operand) => checked(operand)).join(', ');
    const members = new Map(operands.map((operand, index) => [spanOf(operand), `__operands.at${index}`]));
    const comparison = `if __operands = null then null else if ${rewrite(node, members)} then 1 else 0`;
    // It stays a comparison, since a filter takes any other expression for an index.
    return `({__operands: ${ORDERABLE}([${values}]), __holds: ${comparison}}).__holds > 0`;
  }
  return rewrite(parseExpression(source, {}, undefined).topNode);
}

/**
 * The operands as members `at0`, `at1` and so on, or null if they have no order among them. Text that is a plain
 * decimal counts as its number. `report` is called for operands that are all present and still cannot be compared.
 */
export function orderable(given: readonly unknown[], report: (problem: string) => void): object | null {
  const operands = given.map((value) =>
    Array.isArray(value) && value.length === 1 ? (value[0] as unknown) : value,
  );
  if (operands.some((value) => value === null || value === undefined)) return null;
  const numbers = operands.map((value) =>
    typeof value === 'string' && PLAIN_DECIMAL.test(value) ? Number(value) : value,
  );
  const alike = [numbers, operands].find((values) => {
    const kinds = new Set(values.map(kindOf));
    return kinds.size === 1 && !kinds.has('something else');
  });
  if (alike) return Object.fromEntries(alike.map((value, index) => [`at${index}`, value]));
  report(`it compares ${[...new Set(operands.map(kindOf))].join(' with ')}`);
  return null;
}

function kindOf(value: unknown): string {
  if (typeof value === 'number') return 'a number';
  if (typeof value === 'string') return 'text';
  // Of the library's objects, only dates, times and durations write themselves as JSON.
  return typeof (value as { toJSON?: unknown }).toJSON === 'function' ? 'a time' : 'something else';
}

/** Nothing, if the comparison asks only whether values are equal. */
function orderedOperands(comparison: Node, source: string): Node[] {
  const isOrder = ({ name, from, to }: Node): boolean =>
    name === 'between' || (name === 'CompareOp' && /[<>]/.test(source.slice(from, to)));
  const isValue = ({ name }: Node): boolean => /^[A-Z]/.test(name) && !/^CompareOp$|Comment$/.test(name);
  const boundsIn = (test: Node): Node[] => {
    const parts = childrenOf(test);
    if (test.name === 'Interval' || parts.some(isOrder)) return parts.filter(isValue);
    return parts.filter(({ name }) => /UnaryTests?$|^Interval$/.test(name)).flatMap(boundsIn);
  };
  const parts = childrenOf(comparison);
  const bounds = boundsIn(comparison);
  return parts.some(isOrder) || bounds.length === 0 ? bounds : [...parts.slice(0, 1), ...bounds];
}

function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

function spanOf({ from, to }: Node): string {
  return `${from}-${to}`;
}
