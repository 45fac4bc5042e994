import { checkTemplate } from '@pawl/expressions';
import type { Problem } from '@pawl/schema';

/**
 * The template's problems, placed in the file in which it is written from `fromLine` on.
 * YAML may have folded or unindented it, so each is found by counting `${`, not characters.
 */
export function templateProblems(template: string, source: string, fromLine: number): Problem[] {
  const problems = checkTemplate(template);
  if (problems.length === 0) return [];
  const places = source
    .split('\n')
    .slice(fromLine - 1)
    .flatMap((text, n) =>
      Array.from(text.matchAll(/\$\{/g), ({ index }) => ({ line: fromLine + n, column: index + 1 })),
    );
  return problems.map(({ offset, message }) => {
    const earlier = template.slice(0, offset).split('${').length - 1;
    return { line: fromLine, ...places[earlier], message };
  });
}
