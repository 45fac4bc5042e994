import { asFile, bareMediaType, isJsonObject, MEDIA_TYPE, type Json, type JsonObject } from '@pawl/kernel';
import type { ApiDocument } from './document.ts';
import type { Endpoint } from './endpoints.ts';
import type { Argument } from './input-schema.ts';
import { isJsonType } from './media-types.ts';
import { objectOf, textOf } from './members.ts';
import { readStyle } from './parameters.ts';
import type { Shapes } from './shapes.ts';
import {
  asText,
  expandPairs,
  joinPairs,
  membersOf,
  percentEncode,
  type Pair,
  type Styled,
} from './styles.ts';

/** In order of preference, for an operation that takes several. */
const KINDS = ['json', 'form', 'multipart', 'raw'] as const;
/** Where other kinds of JSON share a schema with these, as JSON Patch often does, it is these that fit it. */
const PLAIN_JSON = /^application\/(merge-patch\+)?json\s*(;|$)/i;

/** How an operation takes its body. */
export interface BodyFormat {
  readonly kind: (typeof KINDS)[number];
  readonly mediaType: string;
  /** By the field of a form. */
  readonly encodings: ReadonlyMap<string, { readonly styled?: Styled; readonly contentType?: string }>;
}

export interface FormPart {
  readonly name: string;
  readonly content: string | Blob;
  readonly fileName?: string;
}

export type Body =
  { readonly mediaType: string; readonly content: string | Buffer } | { readonly parts: FormPart[] };

export function readBody(
  document: ApiDocument,
  shapes: Shapes,
  { method, operation }: Endpoint,
): { format: BodyFormat; argument: Argument } | undefined {
  const { content, required, description } = document.follow(operation.requestBody);
  if (method === 'GET' || method === 'HEAD') {
    if (required === true) throw new Error(`It needs a body, which a ${method} request cannot have.`);
    return undefined;
  }
  const offered = Object.entries(objectOf(content)).map(([type, media]) => {
    const { schema, encoding } = objectOf(media);
    return { ...kindOf(type, shapes.of(schema).isBinary === true), schema, encoding };
  });
  const chosen =
    offered.find(({ kind, mediaType }) => kind === 'json' && PLAIN_JSON.test(mediaType)) ??
    KINDS.flatMap((kind) => offered.filter((each) => each.kind === kind))[0];
  if (!chosen) return undefined;

  const { kind, mediaType } = chosen;
  if (!MEDIA_TYPE.test(mediaType.replaceAll('*', 'x')))
    throw new Error(`"${mediaType}" is not a media type.`);
  const encodings = new Map(
    Object.entries(objectOf(chosen.encoding)).map(([name, given]) => {
      const declared = objectOf(given);
      const isStyled = ['style', 'explode', 'allowReserved'].some((key) => key in declared);
      const styled = isStyled ? readStyle(name, 'query', declared) : undefined;
      return [name, { styled, contentType: textOf(declared.contentType)?.split(',')[0] }];
    }),
  );
  // A document's schema of XML describes a tree, and the tool takes the text.
  const rawSchema = {
    anyOf: [{ type: 'string', description: `Text, as ${mediaType}.` }, { format: 'binary' }],
  };
  return {
    format: { kind, mediaType, encodings },
    argument: {
      key: 'body',
      schema: kind === 'raw' ? rawSchema : chosen.schema,
      required: required === true,
      description: textOf(description),
      takesFiles: kind === 'multipart' || kind === 'raw',
      takesDigits: kind === 'form',
    },
  };
}

function kindOf(mediaType: string, isBinary: boolean): Pick<BodyFormat, 'kind' | 'mediaType'> {
  const bare = bareMediaType({ mediaType });
  if (bare === 'application/x-www-form-urlencoded') return { kind: 'form', mediaType };
  if (bare === 'multipart/form-data') return { kind: 'multipart', mediaType };
  if (isBinary || !(isJsonType(bare) || bare === '*/*')) return { kind: 'raw', mediaType };
  return { kind: 'json', mediaType: bare.includes('*') ? 'application/json' : mediaType };
}

/** Throws if the value cannot be written in that format. */
export function writeBody(format: BodyFormat, value: Json): Body {
  const { kind, mediaType } = format;
  if (kind === 'json') return { mediaType, content: JSON.stringify(value) };
  if (kind === 'raw') {
    const file = fileIn('body', value);
    return {
      mediaType: mediaType.includes('*') ? (file?.blob.type ?? 'text/plain; charset=utf-8') : mediaType,
      content: file?.bytes ?? asText(value),
    };
  }
  if (!isJsonObject(value))
    throw new Error('body must be an object, with a member for each field of the form');
  return kind === 'form'
    ? { mediaType, content: joinPairs(fieldsOf(format, value)) }
    : { parts: partsOf(format, value) };
}

function fieldsOf({ encodings }: BodyFormat, form: JsonObject): Pair[] {
  return membersOf(form).flatMap(([name, value]) => {
    const { styled, contentType = '' } = encodings.get(name) ?? {};
    if (styled) return expandPairs(styled, value);
    const texts = isJsonType(contentType) ? [JSON.stringify(value)] : itemsIn(value).map(asText);
    return texts.map((text): Pair => [name, percentEncode(text)]);
  });
}

function partsOf({ encodings }: BodyFormat, form: JsonObject): FormPart[] {
  return membersOf(form).flatMap(([name, value]): FormPart[] => {
    const { styled, contentType } = encodings.get(name) ?? {};
    const items = itemsIn(value);
    const files = items.map((item) => fileIn(name, item));
    if (!files.some(Boolean)) {
      if (styled)
        return expandPairs({ ...styled, allowReserved: false }, value).map(([key, encoded]) =>
          textPart(key, decodeURIComponent(encoded)),
        );
      if (isJsonType(contentType ?? '')) return [textPart(name, JSON.stringify(value), contentType)];
    }
    return items.map((item, index) => {
      const file = files[index];
      if (file) return { name, content: file.blob, fileName: file.name };
      return textPart(name, asText(item), typeof item === 'object' ? 'application/json' : contentType);
    });
  });
}

/** `FormData` rewrites the line breaks of a string, and leaves those of a blob. */
function textPart(name: string, text: string, type?: string): FormPart {
  if (type === undefined && !/[\r\n]/.test(text)) return { name, content: text };
  return { name, content: new Blob([text], { type: type ?? 'text/plain; charset=utf-8' }) };
}

function itemsIn(value: Json): Json[] {
  return (Array.isArray(value) ? value : [value]).filter((item) => item !== null);
}

function fileIn(field: string, value: Json): { bytes: Buffer; blob: Blob; name: string } | undefined {
  const file = asFile(value);
  if (file) {
    const bytes = Buffer.from(file.data, 'base64');
    // A part without a file's name is taken for a field.
    return { bytes, blob: new Blob([bytes], { type: file.mediaType }), name: textOf(file.name) ?? 'file' };
  }
  if (isJsonObject(value) && value.type === 'file' && 'data' in value)
    throw new Error(`the file in ${field} needs a mediaType such as image/png, and data in base64`);
  return undefined;
}
