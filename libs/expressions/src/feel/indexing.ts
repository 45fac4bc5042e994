import { isJsonObject, own, type Json, type JsonObject } from '@pawl/kernel';
import { parseExpression } from 'feelin';

// The library copies every value that it is given, and its parser reads every key of one. A loop whose instances
// each read `xs[loopCounter]` would therefore cost the square of its length, so such items are looked up first.

type Node = ReturnType<typeof parseExpression>['topNode'];

const PATH = /^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$/;
/** A name or a whole number, and optionally a whole number that is added or taken away. */
const INDEX = /^(?:([A-Za-z_]\w*)|(-?\d{1,9}))(?:\s*([+-])\s*(\d{1,9}))?$/;
/** Inside these a name can stand for something other than the variable. */
const BINDS_NAMES = /^(For|Quantified|Context$|FunctionDefinition)/;

/** The expression with a new name in place of each item that it picks by a plain index, and those items by name. */
export function extractIndexedItems(
  source: string,
  scope: JsonObject,
): { source: string; items: JsonObject } {
  const items: JsonObject = {};
  if (!source.includes('[') || source.includes('__item')) return { source, items };
  const textOf = (node: Node | null | undefined): string => (node ? source.slice(node.from, node.to) : '');
  let [rewritten, copied] = ['', 0];

  function visit(node: Node): void {
    if (BINDS_NAMES.test(node.name)) return;
    if (node.name !== 'FilterExpression') {
      for (let child = node.firstChild; child; child = child.nextSibling) visit(child);
      return;
    }
    const item = itemAt(textOf(node.firstChild), textOf(node.lastChild?.prevSibling), scope);
    if (item === undefined) {
      // Between a filter's brackets, the members of each item are names too.
      if (node.firstChild) visit(node.firstChild);
      return;
    }
    const name = `__item${Object.keys(items).length}`;
    items[name] = item;
    rewritten += `${source.slice(copied, node.from)}${name} `;
    copied = node.to;
  }

  // A name with a hyphen is told from an operator by the keys at hand, which only the library knows.
  if (!/\w-[A-Za-z_]/.test(source) && !Object.keys(scope).some((name) => name.includes('-')))
    visit(parseExpression(source, {}, undefined).topNode);
  return { source: rewritten + source.slice(copied), items };
}

/** Gives nothing unless the path is a list that has such an item. FEEL counts from 1, or from -1 at the end. */
function itemAt(path: string, index: string, scope: JsonObject): Json | undefined {
  const [matched, name, literal, sign = '+', offset = '0'] = INDEX.exec(index) ?? [];
  if (matched === undefined || !PATH.test(path)) return undefined;
  const list = path
    .split('.')
    .reduce<Json | undefined>((value, key) => (isJsonObject(value) ? own(value, key) : undefined), scope);
  const base = name === undefined ? Number(literal) : own(scope, name);
  if (!Array.isArray(list) || typeof base !== 'number' || !Number.isInteger(base)) return undefined;
  const place = base + Number(sign + offset);
  return place === 0 ? undefined : list.at(place < 0 ? place : place - 1);
}
