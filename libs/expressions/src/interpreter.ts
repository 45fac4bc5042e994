/**
 * The library has no cost limit and lets no built-in be replaced, so this file walks its syntax tree.
 * It decides what is evaluated and what that costs, and leaves each single operation to the library.
 * Stored runs are replayed, so the charges and the order of evaluation must not change.
 */
import { EvaluationError, Optional, type ASTNode } from '@marcbachmann/cel-js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { RE2JS } from 're2js';
import { environment } from './compile.ts';
import { CORRECTIONS } from './corrections.ts';
import { STEP, type Meter } from './meter.ts';
import { apply, functionCall, methodCall, perform, presenceTest, type Operation } from './operations.ts';
import { priceOf } from './prices.ts';
import { isInt } from './values.ts';

/** The variables that the enclosing macros have bound, innermost first. */
type Bindings = { readonly name: string; readonly value: unknown; readonly outer: Bindings } | undefined;
/** A macro's variable and the one or two expressions that see it. The parser has checked this shape. */
type MacroArguments = [ASTNode & { op: 'id' }, ASTNode, ASTNode?];
type Turn = NonNullable<Bindings>;

const LOOPS = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);
/** These work on numbers only, so their one step pays for them. */
const FREE_OPERATORS = new Set(['*', '/', '%']);
const ERROR_COST = 100 * STEP;

/** Runs a compiled expression, charging `meter` for each operation before it is done. */
export function interpret(root: ASTNode, variables: Map<string, unknown>, meter: Meter): unknown {
  return new Interpreter(variables, meter).run(root, undefined);
}

class Interpreter {
  readonly #patterns = new Map<string, RE2JS>();

  constructor(
    private readonly variables: Map<string, unknown>,
    private readonly meter: Meter,
  ) {}

  run(node: ASTNode, bindings: Bindings): unknown {
    return this.#step(() => {
      const value = this.#evaluate(node, bindings);
      if (typeof value === 'bigint' && !isInt(value)) throw new Error('integer overflow: an int has 64 bits');
      return value;
    });
  }

  /** An error is charged at every step that it passes through. */
  #step<T>(work: () => T): T {
    this.meter.charge(STEP);
    try {
      return work();
    } catch (error) {
      this.meter.charge(ERROR_COST);
      throw error;
    }
  }

  #evaluate(node: ASTNode, bindings: Bindings): unknown {
    switch (node.op) {
      case 'value':
        return node.args;
      case 'id':
        return this.#lookUp(node.args, bindings);
      case '.':
        return select(this.run(node.args[0], bindings), node.args[1]);
      case '.?':
        return apply('a[?b]', [this.run(node.args[0], bindings), node.args[1]]);
      case 'list':
        // Items are evaluated from the last to the first, which decides whose error is reported.
        return node.args
          .toReversed()
          .map((item) => this.run(item, bindings))
          .reverse();
      case 'map':
        return this.#buildMap(node.args, bindings);
      case '&&':
      case '||':
        return this.#combine(node.op, node.args, bindings);
      case '?:':
        return this.run(node.args[this.#test(node.args[0], bindings, 'a ? 0 : 0') ? 1 : 2], bindings);
      case '!_':
        return apply('!a', [this.run(node.args, bindings)]);
      case '-_':
        return this.#negate(node.args, bindings);
      case 'call':
        return this.#callFunction(...node.args, bindings);
      case 'rcall':
        return this.#callMethod(...node.args, bindings);
      case '[]':
        return this.#operate({ name: node.op, operands: node.args, program: 'a[b]' }, bindings);
      case '[?]':
        return this.#operate({ name: node.op, operands: node.args, program: 'a[?b]' }, bindings);
      default:
        return this.#operate({ name: node.op, operands: node.args, program: `a ${node.op} b` }, bindings);
    }
  }

  #lookUp(name: string, bindings: Bindings): unknown {
    for (let binding = bindings; binding; binding = binding.outer) {
      if (binding.name === name) return binding.value;
    }
    // The environment's only variables are CEL's constants, such as `int` and `optional`.
    const value = environment.hasVariable(name) ? apply(name, []) : this.variables.get(name);
    if (value !== undefined) return value;
    throw new EvaluationError({ code: 'unknown_variable', message: `Unknown variable: ${name}` });
  }

  /** The library's own map literals drop keys such as `constructor`, and keep one of two equal keys. */
  #buildMap(entries: readonly (readonly [ASTNode, ASTNode])[], bindings: Bindings): Map<unknown, unknown> {
    const map = new Map(entries.map(([key, value]) => [this.#key(key, bindings), this.run(value, bindings)]));
    if (map.size < entries.length) throw new Error('a map has the same key twice');
    return map;
  }

  #key(node: ASTNode, bindings: Bindings): unknown {
    const key = this.run(node, bindings);
    if (typeof key === 'object') throw new Error("a map's key must be a string, a number or a bool");
    this.meter.charge(this.meter.sizeOf(key));
    return key;
  }

  /** Either operand decides the result alone if it can, and an error on the left is then forgotten. */
  #combine(operator: '&&' | '||', operands: readonly [ASTNode, ASTNode], bindings: Bindings): unknown {
    const decisive = operator === '||';
    const left = valueOrError(() => this.run(operands[0], bindings));
    if (left === decisive) return decisive;
    const right = this.run(operands[1], bindings);
    if (right === decisive) return decisive;
    if (left instanceof Error && right === !decisive) throw left;
    return apply(`a ${operator} b`, [left instanceof Error ? !decisive : left, right]);
  }

  /** Any value but a bool is given to `refusal`, a program in which the library fails on it and says why. */
  #test(condition: ASTNode, bindings: Bindings, refusal: string): boolean {
    const value = this.run(condition, bindings);
    return typeof value === 'boolean' ? value : (apply(refusal, [value]) as never);
  }

  #negate(operand: ASTNode, bindings: Bindings): unknown {
    if (operand.op !== 'value' || typeof operand.args !== 'bigint') {
      return apply('-a', [this.run(operand, bindings)]);
    }
    // The least int is written as the negation of a number that is too large to be one.
    this.meter.charge(STEP);
    return -operand.args;
  }

  #callFunction(name: string, operands: readonly ASTNode[], bindings: Bindings): unknown {
    if (name !== 'has') return this.#operate(functionCall(name, operands), bindings);
    const { root, test } = presenceTest(...(operands as [ASTNode]));
    return test(this.run(root, bindings));
  }

  #callMethod(name: string, receiver: ASTNode, rest: readonly ASTNode[], bindings: Bindings): unknown {
    if (LOOPS.has(name)) return this.#loop(name, receiver, rest as MacroArguments, bindings);
    if (name === 'bind') {
      const [variable, value, body] = rest as Required<MacroArguments>;
      return this.run(body, { name: variable.args, value: this.run(value, bindings), outer: bindings });
    }
    if (name === 'or' || name === 'orValue') {
      const [fallback] = rest as [ASTNode];
      const optional = this.run(receiver, bindings);
      const isEmpty = optional instanceof Optional && !optional.hasValue();
      return apply(`a.${name}(b)`, [optional, isEmpty ? this.run(fallback, bindings) : null]);
    }
    return this.#operate(methodCall(name, [receiver, ...rest]), bindings);
  }

  #loop(name: string, range: ASTNode, [variable, body, transform]: MacroArguments, outer: Bindings): unknown {
    const items = this.#itemsOf(this.run(range, outer));
    const bind = (value: unknown): Turn => ({ name: variable.args, value, outer });
    const refusal = `[0].${name}(x, a${transform ? ', x' : ''})`;
    // A turn with a predicate takes one step to test the item, and one to act on the outcome.
    const decide = (turn: Turn, onMatch?: () => unknown): boolean =>
      this.#step(() => {
        const matches = this.#test(body, turn, refusal);
        this.#step(() => matches && onMatch?.());
        return matches;
      });
    this.meter.charge(STEP);
    if (name === 'all') return !someItem(items, (item) => !decide(bind(item)));
    if (name === 'exists') return someItem(items, (item) => decide(bind(item)));
    if (name === 'exists_one') return items.filter((item) => decide(bind(item))).length === 1;
    if (name === 'map' && !transform)
      return items.map((item) => this.#step(() => this.run(body, bind(item))));
    const results: unknown[] = [];
    for (const item of items) {
      const turn = bind(item);
      decide(turn, () => results.push(this.run(transform ?? variable, turn)));
    }
    return results;
  }

  /** A loop pays for each turn as it goes, but first copies a map's keys. The library refuses a scalar. */
  #itemsOf(range: unknown): readonly unknown[] {
    if (Array.isArray(range)) return range;
    if (!(range instanceof Map)) return apply('a.map(x, x)', [range]) as unknown[];
    this.meter.charge(range.size);
    return [...range.keys()];
  }

  #operate(operation: Operation, bindings: Bindings): unknown {
    const { name, operands } = operation;
    const values = operands.map((operand) => this.run(operand, bindings));
    const [first, second] = values;
    if (name === 'matches' && typeof first === 'string' && typeof second === 'string') {
      return this.#matches(first, second);
    }
    if (name === '[]' && second instanceof Object && !(second instanceof UnsignedInt)) {
      throw new Error('an index must be a string, a number or a bool');
    }
    if (!FREE_OPERATORS.has(name)) this.meter.charge(priceOf(name, values, this.meter));
    const library = (): unknown => perform(operation, values);
    const corrected = CORRECTIONS.get(name)?.(values, library);
    return corrected === undefined ? library() : corrected;
  }

  #matches(text: string, source: string): boolean {
    let pattern = this.#patterns.get(source);
    if (!pattern) {
      // A few characters, such as `a{1000}`, can compile to a thousand instructions.
      this.meter.charge(source.length * 1000 * STEP);
      pattern = RE2JS.compile(source);
      this.#patterns.set(source, pattern);
    }
    this.meter.charge(source.length + text.length * pattern.programSize());
    return pattern.test(text);
  }
}

function select(target: unknown, field: string): unknown {
  return target instanceof Map && target.has(field) ? target.get(field) : apply('a[b]', [target, field]);
}

/** One item that passes settles the matter. If none does, the first error is the result. */
function someItem(items: readonly unknown[], passes: (item: unknown) => boolean): boolean {
  let failure: Error | undefined;
  for (const item of items) {
    const outcome = valueOrError(() => passes(item));
    if (outcome === true) return true;
    if (outcome instanceof Error) failure ??= outcome;
  }
  if (failure) throw failure;
  return false;
}

function valueOrError(work: () => unknown): unknown {
  try {
    return work();
  } catch (error) {
    return error;
  }
}
