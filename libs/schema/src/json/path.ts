import type { Path } from '../issues.ts';
import { excerpt } from '../problem.ts';

const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** As JSONPath writes it, such as `$.nodes["to do"].cases[0]`. */
export function jsonPath(path: Path): string {
  const step = (key: PropertyKey): string => {
    if (typeof key === 'number') return `[${key}]`;
    return IDENTIFIER.test(String(key)) ? `.${excerpt(String(key), 60)}` : `["${excerpt(String(key), 60)}"]`;
  };
  return `$${path.map(step).join('')}`;
}
