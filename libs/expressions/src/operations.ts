/** Hands single operations, on values that are already known, to the library. */
import { EvaluationError, serialize, type ASTNode, type ParseResult } from '@marcbachmann/cel-js';
import { memoize } from '@pawl/kernel';
import { environment } from './compile.ts';

/** An operator or a call, with the operands that it always evaluates. */
export interface Operation {
  readonly name: string;
  readonly operands: readonly ASTNode[];
  /** The same operation on the variables `a`, `b` and `c`. No function takes more operands. */
  readonly program: string;
}

const VARIABLES = ['a', 'b', 'c'];

/** The type checker lets only CEL's own operators and functions through, so these are few. */
const programs = new Map<string, ParseResult>();

/** Runs a one-line program in which `a`, `b` and `c` are the given values. */
export function apply(program: string, [a, b, c]: readonly unknown[]): unknown {
  const parsed = programs.get(program) ?? environment.parse(program);
  programs.set(program, parsed);
  return parsed({ a, b, c });
}

/** Splits the argument of `has` into its variable and a test of that variable's value. */
export const presenceTest = memoize((selection: ASTNode) => {
  let root = selection;
  let path = '';
  for (; root.op === '.' || root.op === '.?'; root = root.args[0]) path = root.op + root.args[1] + path;
  const program = environment.parse(`has(a${path})`);
  return { root, test: (a: unknown): unknown => program({ a }) };
});

export function functionCall(name: string, operands: readonly ASTNode[]): Operation {
  return { name, operands, program: `${name}(${VARIABLES.slice(0, operands.length).join()})` };
}

export function methodCall(name: string, operands: readonly ASTNode[]): Operation {
  return { name, operands, program: `a.${name}(${VARIABLES.slice(1, operands.length).join()})` };
}

export function perform({ name, operands, program }: Operation, values: readonly unknown[]): unknown {
  try {
    return apply(program, values);
  } catch (error) {
    if (!(error instanceof EvaluationError)) throw error;
    if (error.code === 'no_such_overload' && operands.length === 2)
      throw withStaticTypes(error, name, operands);
    // The library knows a dynamic list by its first item. Told that this one is of strings, it says what is wrong.
    if (name === 'join' && isWrittenAsListAndText(operands)) apply(program, [['', null], values[1]]);
    throw error;
  }
}

/** To a one-line program every operand is dynamic, so it would call the literal in `name + 1` a `dyn<int>`. */
function withStaticTypes(error: EvaluationError, operator: string, operands: readonly ASTNode[]): Error {
  const prefix = 'no such overload: ';
  const found = error.summary.slice(prefix.length).split(` ${operator} `);
  const types = operands.map((operand, index) => {
    const type = checkedTypeOf(operand);
    return /dyn|^list$|^map$/.test(type) ? found[index] : type;
  });
  return new EvaluationError({ code: error.code, message: prefix + types.join(` ${operator} `) });
}

function isWrittenAsListAndText(operands: readonly ASTNode[]): boolean {
  const [list = '', separator = 'string'] = operands.map(checkedTypeOf);
  return list.startsWith('list') && separator === 'string';
}

/** A loop can meet one mismatch many times, so each operand is checked once. */
const checkedTypeOf = memoize((node: ASTNode): string => environment.check(serialize(node)).type ?? 'dyn');
