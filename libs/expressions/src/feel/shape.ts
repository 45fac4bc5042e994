import { parseExpression } from 'feelin';

/** What can be told of a FEEL expression's cost without running it. */
export interface Shape {
  /** Why it cannot be run at all. */
  readonly problem?: string;
  /** How many passes over a list lie inside one another. */
  readonly loops: number;
  /** How often it names a context's own entries, each of which can double a value. */
  readonly doublings: number;
  readonly nodes: number;
}

type Node = ReturnType<typeof parseExpression>['topNode'];

/** The functions whose work, or result, grows with the product of their arguments. */
const PASSES = [
  'distinct values',
  'union',
  'mode',
  'string join',
  'replace',
  'sort',
  'list replace',
  'context merge',
];
const MOST_DOUBLINGS = 10;

export function shapeOf(source: string): Shape {
  const textOf = (node: Node | null | undefined): string =>
    node ? source.slice(node.from, node.to).replace(/\s+/g, ' ') : '';
  let [problem, doublings, nodes]: [string | undefined, number, number] = [undefined, 0, 0];

  function loopsIn(node: Node, entries: readonly string[]): number {
    const { name, parent, firstChild } = node;
    nodes += 1;
    problem ??= refusalOf(node, textOf);
    if (name === 'VariableName' && entries.includes(textOf(node))) doublings += 1;

    const keys =
      name === 'Context'
        ? node.getChildren('ContextEntry').map((entry) => textOf(entry.firstChild).replaceAll('"', ''))
        : [];
    let deepest = 0;
    for (let child = firstChild; child; child = child.nextSibling) {
      const loops = loopsIn(child, [...entries, ...keys]);
      // What one entry has made, the next can pass over again.
      deepest =
        name === 'Context' || name === 'InExpressions' || /^(For|Quantified)/.test(name)
          ? deepest + loops
          : Math.max(deepest, loops);
    }
    const isIndex = name === 'FilterExpression' && node.lastChild?.prevSibling?.name === 'NumericLiteral';
    const passes = name === 'InExpression' || (name === 'FilterExpression' && !isIndex);
    const isCostly = name === 'FunctionInvocation' && PASSES.includes(textOf(firstChild));
    if (name === 'VariableName' && PASSES.includes(textOf(node)) && parent?.name !== 'FunctionInvocation') {
      problem ??= `${textOf(node)} can only be called`;
    }
    return deepest + (isCostly ? 2 : Number(passes));
  }

  const loops = loopsIn(parseExpression(source, {}, undefined).topNode, []);
  if (doublings > MOST_DOUBLINGS)
    problem ??= `it names a context's own entries more than ${MOST_DOUBLINGS} times`;
  return { problem, loops, doublings, nodes };
}

/** Each of these could run for ever, or for as long as a number says. */
function refusalOf(node: Node, textOf: (node: Node | null | undefined) => string): string | undefined {
  const { type, name, parent, from } = node;
  if (type.isError) return `it has a syntax error at character ${from + 1}`;
  if (name === '..' && parent?.name === 'IterationContext')
    return 'a loop goes over a list, not over a range';
  if (name === 'VariableName' && textOf(node) === 'partial') return '"partial" is not supported';
  const isOrder = textOf(parent?.parent?.firstChild) === 'sort';
  return name === 'FunctionDefinition' && !isOrder
    ? 'a function can be defined only as the order of sort()'
    : undefined;
}
