import { isMap, isScalar, isSeq } from 'yaml';
import type { Path } from '../issues.ts';

/** Turns the numbers and booleans at the chosen paths back into the text that was typed, such as `3.10`. */
export function keepAsTyped(node: unknown, isText: (path: Path) => boolean, path: Path = []): void {
  if (isMap(node)) {
    for (const { key, value } of node.items) keepAsTyped(value, isText, [...path, String(key)]);
  } else if (isSeq(node)) {
    node.items.forEach((item, index) => keepAsTyped(item, isText, [...path, index]));
  } else if (isScalar(node) && ['number', 'boolean'].includes(typeof node.value) && isText(path)) {
    node.value = node.source;
  }
}
