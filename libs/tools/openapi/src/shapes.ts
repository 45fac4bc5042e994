import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';
import type { ApiDocument } from './document.ts';
import { plainKeywords } from './keywords.ts';
import { listOf, objectOf, textOf, textsOf } from './members.ts';

/** One level of a schema, with its `$ref` and `allOf` merged in. It accepts all that the schema does. */
export interface Shape {
  readonly keywords: JsonObject;
  readonly description?: string;
  readonly properties?: ReadonlyMap<string, Json | undefined>;
  readonly required?: readonly string[];
  readonly additionalProperties?: Json;
  readonly items?: Json;
  /** Of `anyOf` or `oneOf`. Branches that are cut short overlap, so none is held to be the only match. */
  readonly branches?: readonly Json[];
  readonly nullable?: boolean;
  readonly readOnly?: boolean;
  readonly isBinary?: boolean;
  /** It has more members than a tool's schema could show, so they are not kept. */
  readonly isTooWide?: boolean;
}

const ANYTHING: Shape = { keywords: {} };
const MOST_MEMBERS = 1000;
const ANNOTATION = /^(description|summary|title|default|examples?|deprecated|x-.*)$/;

/** Reads each schema of a document once, however many operations use it. */
export class Shapes {
  private readonly known = new Map<JsonObject, Shape>();

  constructor(private readonly document: ApiDocument) {}

  /** A schema that only annotates another has the very shape of that one. */
  of(schema: Json | undefined): Shape {
    if (!isJsonObject(schema)) return ANYTHING;
    const known = this.known.get(schema);
    if (known) return known;
    // A schema that includes itself gains nothing by it.
    this.known.set(schema, ANYTHING);
    try {
      const shape = this.read(schema);
      this.known.set(schema, shape);
      return shape;
    } catch (error) {
      this.known.delete(schema);
      throw error;
    }
  }

  private read(schema: JsonObject): Shape {
    const parts = [
      ...(typeof schema.$ref === 'string' ? [this.targetOf(schema)] : []),
      ...listOf(schema.allOf),
    ];
    const ownKeys = Object.keys(schema).filter((key) => key !== '$ref' && key !== 'allOf');
    if (parts.length === 1 && ownKeys.every((key) => ANNOTATION.test(key))) return this.of(parts[0]);

    const inherited = parts.map((part): Shape => {
      const shape = this.of(part);
      // A base type may list its subtypes, and this one has chosen among them.
      const isSubtype = shape.branches?.some((branch) => this.targetOf(branch) === schema);
      return isSubtype ? { ...shape, branches: undefined } : shape;
    });
    return [...inherited, ownShape(schema)].reduce(merge);
  }

  private targetOf(schema: Json): Json {
    const { $ref } = objectOf(schema);
    return typeof $ref === 'string' ? this.document.target($ref) : schema;
  }
}

function ownShape(schema: JsonObject): Shape {
  const properties = new Map(Object.entries(objectOf(schema.properties)));
  const required = textsOf(schema.required);
  const branches = listOf(schema.oneOf ?? schema.anyOf);
  return withinWidth({
    keywords: plainKeywords(schema),
    description: textOf(schema.description) ?? textOf(schema.title),
    properties: properties.size > 0 ? properties : undefined,
    required: required.length > 0 ? required : undefined,
    // These two apply only to what the keywords beside them leave over, and those are not kept.
    additionalProperties: schema.patternProperties ? undefined : schema.additionalProperties,
    items: schema.prefixItems ? undefined : schema.items,
    branches: branches.length > 0 ? branches : undefined,
    nullable: schema.nullable === true,
    readOnly: schema.readOnly === true,
    isBinary:
      schema.format === 'binary' ||
      schema.type === 'file' ||
      (schema.contentMediaType !== undefined && schema.contentEncoding === undefined),
  });
}

function merge(base: Shape, added: Shape): Shape {
  const properties = new Map(base.properties);
  for (const [name, schema] of added.properties ?? [])
    properties.set(name, both(properties.get(name), schema));
  const required = [...new Set([...(base.required ?? []), ...(added.required ?? [])])];
  return withinWidth({
    keywords: { ...base.keywords, ...added.keywords },
    description: added.description ?? base.description,
    properties: properties.size > 0 ? properties : undefined,
    required: required.length > 0 ? required : undefined,
    additionalProperties: added.additionalProperties ?? base.additionalProperties,
    items: both(base.items, added.items),
    branches: added.branches ?? base.branches,
    nullable: base.nullable === true || added.nullable,
    readOnly: base.readOnly === true || added.readOnly,
    isBinary: base.isBinary === true || added.isBinary,
    isTooWide: base.isTooWide === true || added.isTooWide,
  });
}

function both(first: Json | undefined, second: Json | undefined): Json | undefined {
  if (first === undefined || second === undefined || first === second) return first ?? second;
  return { allOf: [first, second] };
}

function withinWidth(shape: Shape): Shape {
  const { keywords, description, nullable, readOnly, properties, required, branches } = shape;
  const width = Math.max(properties?.size ?? 0, required?.length ?? 0, branches?.length ?? 0);
  const isTooWide = shape.isTooWide === true || width > MOST_MEMBERS;
  return isTooWide ? { keywords, description, nullable, readOnly, isTooWide } : shape;
}
