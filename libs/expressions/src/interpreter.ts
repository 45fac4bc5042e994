import type { ASTNode, ParseResult } from '@marcbachmann/cel-js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { RE2JS } from 're2js';
import { environment } from './compile.ts';
import { CORRECTIONS } from './corrections.ts';
import { STEP, type Meter } from './meter.ts';
import { priceOf } from './prices.ts';
import { isInt } from './values.ts';

/**
 * The library has no cost limit and lets no built-in be replaced, but it evaluates every operand
 * through its evaluator's `run`. This file takes that method over, and is alone in knowing of it.
 */
interface Evaluator {
  run(node: ASTNode, frame: unknown): unknown;
}
type Node = ASTNode & { evaluate(evaluator: Evaluator, node: ASTNode, frame: unknown): unknown };

const probe = environment.parse('0');
(probe.ast as Node).evaluate = (given) => given;
const evaluator = probe() as Evaluator;

const EAGER_OPERATORS = new Set(['+', '-', '==', '!=', '<', '<=', '>', '>=', 'in', '[]', '[?]']);
const LOOPS = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);
const OTHER_MACROS = new Set(['has', 'bind', 'or', 'orValue']);
const ERROR_COST = 100 * STEP;

/** Runs a compiled expression, charging `meter` for each operation before it is done. */
export function interpret(program: ParseResult, variables: Map<string, unknown>, meter: Meter): unknown {
  const interpreter = new Interpreter(meter);
  evaluator.run = (node, frame) => interpreter.run(node, frame);
  return program(variables);
}

class Interpreter implements Evaluator {
  /** Operands evaluated to price an operation, kept until the library asks for them. */
  readonly #ready = new Map<ASTNode, unknown>();
  readonly #patterns = new Map<string, RE2JS>();

  constructor(private readonly meter: Meter) {}

  run(node: ASTNode, frame: unknown): unknown {
    const ready = this.#ready.get(node);
    if (this.#ready.delete(node)) return ready;
    this.meter.charge(STEP);
    try {
      const value = this.#evaluate(node, frame);
      if (typeof value === 'bigint' && !isInt(value)) throw new Error('integer overflow: an int has 64 bits');
      return value;
    } catch (error) {
      this.meter.charge(ERROR_COST);
      throw error;
    }
  }

  #evaluate(node: ASTNode, frame: unknown): unknown {
    if (node.op === 'map') return this.#map(node.args, frame);
    // The least int is written as the negation of a number that is too large to be one.
    if (node.op === '-_' && node.args.op === 'value' && typeof node.args.args === 'bigint') {
      this.meter.charge(STEP);
      return -node.args.args;
    }
    const name = node.op === 'call' || node.op === 'rcall' ? node.args[0] : node.op;
    const operands = eagerOperands(node);
    const values = operands.map((operand) => this.run(operand, frame));
    const [first, second] = values;
    if (name === 'matches' && typeof first === 'string' && typeof second === 'string') {
      return this.#matches(first, second);
    }
    if (name === '[]' && second instanceof Object && !(second instanceof UnsignedInt)) {
      throw new Error('an index must be a string, a number or a bool');
    }
    // A loop pays for each turn as it goes, but first copies a map's keys.
    if (LOOPS.has(name)) this.meter.charge(first instanceof Map ? first.size : 0);
    else this.meter.charge(priceOf(name, values, this.meter));
    const library = (): unknown => {
      operands.forEach((operand, index) => this.#ready.set(operand, values[index]));
      return (node as Node).evaluate(evaluator, node, frame);
    };
    const corrected = CORRECTIONS.get(name)?.(values, library);
    return corrected === undefined ? library() : corrected;
  }

  /** The library's own map literals drop keys such as `constructor`, and keep one of two equal keys. */
  #map(entries: readonly (readonly [ASTNode, ASTNode])[], frame: unknown): Map<unknown, unknown> {
    const map = new Map(entries.map(([key, value]) => [this.#key(key, frame), this.run(value, frame)]));
    if (map.size < entries.length) throw new Error('a map has the same key twice');
    return map;
  }

  #key(node: ASTNode, frame: unknown): unknown {
    const key = this.run(node, frame);
    if (typeof key === 'object') throw new Error("a map's key must be a string, a number or a bool");
    this.meter.charge(this.meter.sizeOf(key));
    return key;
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

/** The operands that are always evaluated, once, before an operation whose cost depends on them. */
function eagerOperands(node: ASTNode): ASTNode[] {
  if (node.op === 'call') return OTHER_MACROS.has(node.args[0]) ? [] : node.args[1];
  if (node.op !== 'rcall') return EAGER_OPERATORS.has(node.op) ? (node.args as ASTNode[]) : [];
  const [name, receiver, rest] = node.args;
  if (OTHER_MACROS.has(name)) return [];
  return LOOPS.has(name) ? [receiver] : [receiver, ...rest];
}
