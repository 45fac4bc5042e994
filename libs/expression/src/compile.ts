import { Environment, type ASTNode, type ParseResult } from '@marcbachmann/cel-js';

const MAX_NODES = 1000;

export const environment = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
  limits: { maxAstNodes: MAX_NODES },
});

// JSON does not tell 10 from 10.0, so `price * 1.2` has to work whichever of them arrives.
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};
for (const [operator, apply] of Object.entries(ARITHMETIC)) {
  const mixed = (a: bigint | number, b: bigint | number): number => apply(Number(a), Number(b));
  environment.registerOperator(`int ${operator} double: double`, mixed);
  environment.registerOperator(`double ${operator} int: double`, mixed);
}

/** CEL's names for its types, several of which are everyday names for an input. */
export const TYPE_NAMES = ['type', 'list', 'map', 'string', 'bytes', 'bool', 'int', 'uint', 'double'];
/** Put before a type's name, it makes the variable that holds the input of that name. */
export const INPUT_PREFIX = '__input_';

/** Parses and type-checks one expression. Throws the library's errors. */
export function compile(source: string): ParseResult {
  // The call makes the whole expression an operand, which is what the evaluator meters.
  const program = environment.parse(`dyn(${withTypeNamesAsInputs(source)}\n)`);
  const { error } = program.check();
  if (error) throw error;
  return program;
}

/** `${type}` means the input. A type's name means the type only where `type()` is called too. */
function withTypeNamesAsInputs(source: string): string {
  const nodes = nodesIn(environment.parse(source).ast);
  if (nodes.some((node) => node.op === 'call' && node.args[0] === 'type')) return source;
  return nodes
    .filter((node) => node.op === 'id' && TYPE_NAMES.includes(node.args))
    .sort((a, b) => b.pos - a.pos)
    .reduce((text, { pos }) => text.slice(0, pos) + INPUT_PREFIX + text.slice(pos), source);
}

function nodesIn(part: unknown): ASTNode[] {
  if (Array.isArray(part)) return part.flatMap(nodesIn);
  if (typeof part !== 'object' || part === null || !('op' in part)) return [];
  const node = part as ASTNode;
  return [node, ...nodesIn(node.args)];
}
