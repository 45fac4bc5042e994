import { Environment, type ASTNode } from '@marcbachmann/cel-js';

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

/** Parses and type-checks one expression, which may use only `names` if they are given. Throws the library's errors. */
export function compile(source: string, names?: readonly string[]): ASTNode {
  const program = (names ? knowing(names) : environment).parse(rewrite(source));
  const { error } = program.check();
  if (error) throw error;
  return program.ast;
}

function knowing(names: readonly string[]): Environment {
  const strict = environment.clone({ unlistedVariablesAreDyn: false });
  for (const name of names) strict.registerVariable(name, 'dyn');
  return strict;
}

/**
 * Makes `${type}` mean the input: a type's name means the type only where `type()` is called too.
 * Hides map literals from the type checker, whose name for the type of `{x: x}` doubles with each level.
 */
function rewrite(source: string): string {
  const nodes = nodesIn(environment.parse(source).ast);
  const usesTypes = nodes.some((node) => node.op === 'call' && node.args[0] === 'type');
  const characters = source.split('');
  const surround = (at: number, before: string, after: string): void => {
    characters[at] = `${before}${characters[at] ?? ''}${after}`;
  };
  for (const node of nodes) {
    if (node.op === 'id' && !usesTypes && TYPE_NAMES.includes(node.args))
      surround(node.pos, INPUT_PREFIX, '');
    if (node.op !== 'map') continue;
    surround(node.start, 'dyn(', '');
    surround(node.end - 1, '', ')');
  }
  return characters.join('');
}

function nodesIn(part: unknown, found: ASTNode[] = []): ASTNode[] {
  if (Array.isArray(part)) {
    for (const item of part) nodesIn(item, found);
  } else if (typeof part === 'object' && part !== null && 'op' in part) {
    found.push(part as ASTNode);
    nodesIn((part as ASTNode).args, found);
  }
  return found;
}
