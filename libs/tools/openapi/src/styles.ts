// How OpenAPI's styles write a value.
import { isJsonObject, type Json } from '@pawl/kernel';

export interface Styled {
  readonly name: string;
  readonly style: string;
  readonly explode: boolean;
  readonly allowReserved?: boolean;
}

/** A name as it is, and a value that is already encoded. */
export type Pair = readonly [name: string, encoded: string];
type Encode = (text: string) => string;

const DELIMITERS: Record<string, string> = { spaceDelimited: '%20', pipeDelimited: '%7C' };
/** `allowReserved` cannot free `&`, `;`, `#` or `+`, which would end the value or change it. */
const HARMLESS_RESERVED = /%(3A|2F|3F|40|21|24|27|28|29|2A|2C|3D)|%25(?=[\dA-Fa-f]{2})/g;

/** Leaves only what RFC 3986 calls unreserved. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text.toWellFormed()).replace(
    /[!'()*]/g,
    (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** No style says how to write what is nested, so that goes as JSON. */
export function asText(value: Json | undefined): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** The styles of paths and headers: `simple`, `label` and `matrix`. */
export function expandText({ name, style, explode }: Styled, value: Json, encode: Encode): string {
  const items = itemsOf(value, explode, encode);
  if (style === 'simple') return items.join(',');
  if (style === 'label') return `.${items.join(explode ? '.' : ',')}`;
  if (explode && isJsonObject(value)) return items.map((item) => `;${item}`).join('');
  return (explode ? items : [items.join(',')])
    .map((item) => `;${encode(name)}${item && `=${item}`}`)
    .join('');
}

/** The styles of queries, cookies and forms: `form`, `spaceDelimited`, `pipeDelimited` and `deepObject`. */
export function expandPairs({ name, style, explode, allowReserved }: Styled, value: Json): Pair[] {
  const encode: Encode = allowReserved
    ? (text) => percentEncode(text).replace(HARMLESS_RESERVED, (escape) => decodeURIComponent(escape))
    : percentEncode;
  if (style === 'deepObject') return bracketed(name, value, encode);
  if (explode && isJsonObject(value))
    return membersOf(value).flatMap(([key, member]) =>
      itemsOf([member].flat(), true, encode).map((item): Pair => [key, item]),
    );
  const items = itemsOf(value, explode, encode);
  if (explode) return items.map((item) => [name, item]);
  return items.length > 0 ? [[name, items.join(DELIMITERS[style] ?? ',')]] : [];
}

export function joinPairs(pairs: readonly Pair[], separator = '&'): string {
  return pairs.map(([name, encoded]) => `${percentEncode(name)}=${encoded}`).join(separator);
}

function itemsOf(value: Json, explode: boolean, encode: Encode): string[] {
  if (!isJsonObject(value))
    return [value].flat().flatMap((item) => (item === null ? [] : encode(asText(item))));
  const pairs = membersOf(value).map(([key, member]) => [encode(key), encode(asText(member))]);
  return explode ? pairs.map((pair) => pair.join('=')) : pairs.flat();
}

function bracketed(name: string, value: Json, encode: Encode): Pair[] {
  if (typeof value !== 'object' || value === null) return [[name, encode(asText(value))]];
  return membersOf(value).flatMap(([key, member]) => bracketed(`${name}[${key}]`, member, encode));
}

/** These formats have no null, so it counts as absent. */
export function membersOf(value: object): [string, Json][] {
  return (Object.entries(value) as [string, Json][]).filter(([, member]) => member !== null);
}
