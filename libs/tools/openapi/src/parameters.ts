import type { JsonObject } from '@pawl/kernel';
import { HEADER_NAME } from '@pawl/schema';
import { isJsonType } from './media-types.ts';
import type { ApiDocument } from './document.ts';
import type { Endpoint } from './endpoints.ts';
import type { Argument } from './input-schema.ts';
import { listOf, objectOf, textOf } from './members.ts';
import { placeholdersOf } from './path.ts';
import type { Styled } from './styles.ts';

/** Each location's styles, with its default first. */
const STYLES = {
  path: ['simple', 'label', 'matrix'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'deepObject'],
  header: ['simple'],
  cookie: ['form'],
} as const;
export type Location = keyof typeof STYLES;

export interface Parameter extends Styled {
  /** Its name among the tool's arguments. */
  readonly key: string;
  readonly location: Location;
  readonly isJson: boolean;
}

/** Headers that carry credentials, describe the message, or change where it goes or what it does. */
const NEVER_FROM_A_MODEL =
  /^(accept(-encoding)?|(proxy-)?authorization|connection|content-(length|type)|cookie|expect|forwarded|host|idempotency-key|keep-alive|trace(parent|state)|transfer-encoding|upgrade|x-forwarded-.*|x-(http-)?method(-override)?|x-(original|rewrite)-ur[il])$/i;

/** Identifies a parameter or a credential within a request. */
export function placeOf(location: string, name: string): string {
  return `${location} ${location === 'header' ? name.toLowerCase() : name}`;
}

/** The parameters that a caller gives. `reserved` has the places that the settings fill. */
export function readParameters(
  document: ApiDocument,
  { path, pathItem, operation }: Endpoint,
  reserved: ReadonlySet<string>,
): { parameter: Parameter; argument: Argument }[] {
  const placeholders = placeholdersOf(path);
  const byPlace = new Map<string, JsonObject & { name: string; in: Location }>(
    placeholders.map((name) => [placeOf('path', name), { name, in: 'path', schema: { type: 'string' } }]),
  );
  for (const each of [...listOf(pathItem.parameters), ...listOf(operation.parameters)]) {
    const declared = document.follow(each);
    const name = textOf(declared.name);
    const location = (Object.keys(STYLES) as Location[]).find((known) => known === declared.in);
    if (name === undefined || location === undefined)
      throw new Error('A parameter needs a name, and "in" with path, query, header or cookie.');
    if (location === 'header' && !HEADER_NAME.test(name))
      throw new Error(`"${name}" is not the name of a header.`);
    const isWithheld =
      reserved.has(placeOf(location, name)) ||
      (location === 'header' && NEVER_FROM_A_MODEL.test(name)) ||
      (location === 'path' && !placeholders.includes(name));
    if (!isWithheld) byPlace.set(placeOf(location, name), { ...declared, name, in: location });
  }

  const counts = new Map([['body', operation.requestBody ? 1 : 0]]);
  for (const { name } of byPlace.values()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...byPlace.values()].map((declared) => {
    const { name, in: location } = declared;
    let key = name;
    if (counts.get(name) !== 1) {
      do key = `${location}_${key}`;
      while (counts.has(key));
    }
    const [mediaType, media] = Object.entries(objectOf(declared.content))[0] ?? [];
    const isJson = isJsonType(mediaType ?? '');
    return {
      parameter: { key, location, isJson, ...readStyle(name, location, declared) },
      argument: {
        key,
        schema: declared.schema ?? objectOf(media).schema,
        required: location === 'path' || declared.required === true,
        description: textOf(declared.description),
        takesDigits: !isJson,
      },
    };
  });
}

export function readStyle(name: string, location: Location, declared: JsonObject): Styled {
  const styles: readonly string[] = STYLES[location];
  const style = textOf(declared.style) ?? STYLES[location][0];
  if (!styles.includes(style))
    throw new Error(`${name} has the style ${style}. In a ${location}, the styles are ${styles.join(', ')}.`);
  const explode = typeof declared.explode === 'boolean' ? declared.explode : style === 'form';
  return { name, style, explode, allowReserved: location === 'query' && declared.allowReserved === true };
}
