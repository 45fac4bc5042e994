import { MAX_PROBLEMS, type Problem } from '@pawl/schema';
import { kindOf, type Element } from './element.ts';

const ID = /\sid\s*=\s*(?:"([^"<]*)"|'([^'<]*)')|\n/g;

/** What is wrong with a model, or worth knowing. Each finding names its element's kind, id and line. */
export class Findings {
  readonly notices: string[] = [];
  private readonly found = new Map<string, Problem>();
  private readonly lines = new Map<string, number>();

  constructor(source: string) {
    let line = 1;
    for (const [text, double, single] of source.matchAll(ID)) {
      const id = double ?? single;
      if (id !== undefined && !this.lines.has(id)) this.lines.set(id, line + Number(text.startsWith('\n')));
      line += text.split('\n').length - 1;
    }
  }

  /** The first that were found, up to the most that are shown, in the order of their lines. */
  get problems(): Problem[] {
    return [...this.found.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  }

  add(problem: Problem): void {
    if (this.found.size < MAX_PROBLEMS) this.found.set(`${problem.line ?? ''}:${problem.message}`, problem);
  }

  /** `why` is one or more sentences. */
  refuse(element: Element, why: string): void {
    this.add({
      line: this.lines.get(nearestNamed(element)?.id ?? ''),
      message: `${nameOf(element)}: ${why}`,
    });
  }

  notice(element: Element, what: string): void {
    this.notices.push(`${nameOf(element)}: ${what}`);
  }
}

function nearestNamed(element: Element | undefined): Element | undefined {
  return !element || element.id !== undefined ? element : nearestNamed(element.$parent);
}

function nameOf(element: Element): string {
  const named = nearestNamed(element);
  if (!named) return kindOf(element);
  const name = `${kindOf(named)} ${JSON.stringify(named.id)}`;
  return named === element ? name : `${kindOf(element)} of ${name}`;
}
