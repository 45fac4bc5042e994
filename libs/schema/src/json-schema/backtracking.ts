/**
 * Matches the patterns that RE2 cannot run, such as those with a lookahead or a backreference. JavaScript's own
 * engine cannot be stopped, so this one follows the same rules and pays for every step from the budget.
 */
import { RegExpParser, visitRegExpAST, type AST } from '@eslint-community/regexpp';
import { spend } from './budget.ts';

/** A step may leave a choice to return to, so its cost also bounds the memory of a match. */
const STEP_COST = 5;
const WORD = /\w/;

interface Position {
  readonly index: number;
  readonly captures: ReadonlyMap<AST.CapturingGroup, readonly string[]>;
}

/** What is left to do. Steps are returned and not called, so a long text does not deepen the call stack. */
type Step = boolean | (() => Step);
type Continuation = (position: Position) => Step;
/** A lookbehind is matched from right to left. */
type Direction = 1 | -1;

/** Throws a `SyntaxError` for a pattern that is not valid with these flags. */
export function compileBacktracking(source: string, flags: 'u' | ''): (text: string) => boolean {
  const parser = new RegExpParser({ ecmaVersion: 2024 });
  const pattern = parser.parsePattern(source, 0, source.length, { unicode: flags === 'u' });
  const sets = new Map<AST.Node, RegExp>();
  const addSet = (node: AST.Node): void => void sets.set(node, new RegExp(node.raw, flags));
  visitRegExpAST(pattern, { onCharacterClassEnter: addSet, onCharacterSetEnter: addSet });
  return (text) => new Search(flags === 'u' ? Array.from(text) : text, sets).finds(pattern);
}

class Search {
  /** The choices that have not been tried, with the next one last. */
  #choices: Step[] = [];

  constructor(
    private readonly characters: string | readonly string[],
    private readonly sets: ReadonlyMap<AST.Node, RegExp>,
  ) {}

  finds({ alternatives }: AST.Pattern): boolean {
    const captures = new Map<never, never>();
    for (let index = 0; index <= this.characters.length; index++) {
      if (this.#findFirst(alternatives, { index, captures }, 1)) return true;
    }
    return false;
  }

  /** Where the first match from `start` ends. Its other choices are dropped, as those of a lookaround must be. */
  #findFirst(alternatives: AST.Alternative[], start: Position, direction: Direction): Position | undefined {
    const outerChoices = this.#choices;
    this.#choices = [];
    let end: Position | undefined;
    let step: Step | undefined = this.#matchAny(alternatives, start, direction, (position) => {
      end = position;
      return true;
    });
    while (step !== true && step !== undefined) {
      spend(STEP_COST);
      step = step === false ? this.#choices.pop() : step();
    }
    this.#choices = outerChoices;
    return end;
  }

  #matchAny(alternatives: AST.Alternative[], at: Position, direction: Direction, next: Continuation): Step {
    spend(alternatives.length * STEP_COST);
    for (const { elements } of alternatives.toReversed()) {
      const matchFrom = (index: number, position: Position): Step => {
        const element = elements[index];
        if (!element) return next(position);
        return this.#match(element, position, direction, (end) => () => matchFrom(index + direction, end));
      };
      this.#choices.push(() => matchFrom(direction === 1 ? 0 : elements.length - 1, at));
    }
    return false;
  }

  #match(node: AST.Element, at: Position, direction: Direction, next: Continuation): Step {
    switch (node.type) {
      case 'Group':
        return this.#matchAny(node.alternatives, at, direction, next);
      case 'CapturingGroup':
        return this.#matchAny(node.alternatives, at, direction, (end) =>
          next(this.#capture(node, at.index, end)),
        );
      case 'Quantifier':
        return this.#repeat(node, 0, at, direction, next);
      case 'Assertion': {
        const end = this.#assert(node, at);
        return end !== undefined && next(end);
      }
      case 'Backreference': {
        const captured = at.captures.get(node.resolved as AST.CapturingGroup) ?? [];
        const index = at.index + direction * captured.length;
        const start = Math.min(at.index, index);
        spend(captured.length);
        return captured.every((each, n) => each === this.characters[start + n]) && next({ ...at, index });
      }
      default: {
        const character = this.characters[direction === 1 ? at.index : at.index - 1];
        if (character === undefined) return false;
        const fits =
          node.type === 'Character'
            ? character.codePointAt(0) === node.value
            : this.sets.get(node)?.test(character);
        return fits === true && next({ index: at.index + direction, captures: at.captures });
      }
    }
  }

  #repeat(node: AST.Quantifier, count: number, at: Position, direction: Direction, next: Continuation): Step {
    if (count === node.max) return next(at);
    const isOptional = count >= node.min;
    // An optional turn that matches nothing would repeat for ever, so it fails.
    const again: Step = () =>
      this.#match(node.element, withoutCapturesIn(node, at), direction, (end) =>
        isOptional && end.index === at.index
          ? false
          : () => this.#repeat(node, count + 1, end, direction, next),
      );
    if (!isOptional) return again;
    const stop: Step = () => next(at);
    this.#choices.push(node.greedy ? stop : again);
    return node.greedy ? again : stop;
  }

  #assert(node: AST.Assertion, at: Position): Position | undefined {
    switch (node.kind) {
      case 'start':
        return at.index === 0 ? at : undefined;
      case 'end':
        return at.index === this.characters.length ? at : undefined;
      case 'word': {
        const [before, after] = [at.index - 1, at.index].map((n) => WORD.test(this.characters[n] ?? ''));
        return (before === after) === node.negate ? at : undefined;
      }
      default: {
        const end = this.#findFirst(node.alternatives, at, node.kind === 'lookahead' ? 1 : -1);
        if (node.negate) return end ? undefined : at;
        return end && { ...end, index: at.index };
      }
    }
  }

  /** Only a group that a backreference names is worth remembering. */
  #capture(group: AST.CapturingGroup, start: number, end: Position): Position {
    if (group.references.length === 0) return end;
    const captured = this.characters.slice(Math.min(start, end.index), Math.max(start, end.index));
    spend(captured.length + end.captures.size * STEP_COST);
    const characters = typeof captured === 'string' ? captured.split('') : captured;
    return { ...end, captures: new Map(end.captures).set(group, characters) };
  }
}

/** Each turn of a repetition forgets what its groups captured in the turn before. */
function withoutCapturesIn({ start, end }: AST.Quantifier, at: Position): Position {
  if (at.captures.size === 0) return at;
  spend(at.captures.size * STEP_COST);
  const outside = [...at.captures].filter(([group]) => group.start < start || group.start >= end);
  return { ...at, captures: new Map(outside) };
}
