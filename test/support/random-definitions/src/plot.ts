import { isJsonObject, type Json } from '@pawl/kernel';

/** A random program whose result can be foretold: the results of its leaves, in order. Every name is unique. */
export type Plot = { readonly name: string } & (
  | { readonly kind: 'call'; readonly tool: string }
  /** An agent's run, and a question to a person. */
  | { readonly kind: 'agent' | 'ask' }
  /** Calls of one tool: side by side, or in a loop that waits between them. */
  | { readonly kind: 'each' | 'loop'; readonly tool: string; readonly calls: string[] }
  /** One after another, side by side, in a scope of their own, or in a child run. */
  | { readonly kind: 'row' | 'together' | 'nested' | 'spawned'; readonly parts: readonly Plot[] }
);

export interface Dice {
  /** A whole number. Both ends are included. */
  between(least: number, most: number): number;
}

/** What a harness calls its tools' argument, its agent and that agent's prompt. */
export interface Cast {
  readonly argument: string;
  readonly agentRef: string;
  promptOf(name: string): string;
  /** An agent in case mode, the parts that it plays in a case, and the tools that its stage leaves to its discretion. */
  readonly governed?: {
    readonly agentRef: string;
    readonly tools: readonly string[];
    plays(name: string): boolean;
  };
}

const LEAVES = ['call', 'call', 'agent', 'ask', 'each', 'loop'] as const;
const BRANCHES = ['together', 'together', 'nested', 'spawned'] as const;

export function drawPlot(dice: Dice, name: string, tools: readonly string[], depth = 2): Plot {
  const pick = <Item>(items: readonly Item[]): Item => items[dice.between(0, items.length - 1)] as Item;
  const names = (within: string, most: number): string[] =>
    Array.from({ length: dice.between(1, most) }, (_, index) => `${within}.${index}`);

  function draw(name: string, depth: number): Plot {
    const kind = pick(depth > 0 ? [...LEAVES, ...BRANCHES] : LEAVES);
    switch (kind) {
      case 'call':
        return { kind, name, tool: pick(tools) };
      case 'agent':
      case 'ask':
        return { kind, name };
      case 'each':
      case 'loop':
        return { kind, name, tool: pick(tools), calls: names(name, 3) };
      default:
        return { kind, name, parts: names(name, 2).map((part) => draw(part, depth - 1)) };
    }
  }
  return { kind: 'row', name, parts: names(name, 3).map((part) => draw(part, depth)) };
}

/** The plots directly within one. A leaf has none. */
export function partsOf(plot: Plot): readonly Plot[] {
  if ('calls' in plot) return plot.calls.map((name) => ({ kind: 'call', name, tool: plot.tool }));
  return 'parts' in plot ? plot.parts : [];
}

/** The plot and all that is within it, in order. */
export function allOf(plot: Plot): Plot[] {
  return [plot, ...partsOf(plot).flatMap(allOf)];
}

/** The name of the plot that a question is for, given what the person is shown. */
export function askedIn(payload: unknown): string {
  return (isJsonObject(payload) ? payload.title : payload) as string;
}

/** The leaves' results in a run's result, however that nests them. */
export function trailIn(result: Json | undefined): Json[] {
  if (Array.isArray(result)) return (result as readonly Json[]).flatMap(trailIn);
  return isJsonObject(result) ? Object.values(result).flatMap(trailIn) : [result ?? null];
}
