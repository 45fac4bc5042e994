import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';
import { words } from '../ui/format.ts';

export type Shape = 'choice' | 'text' | 'number' | 'object' | 'list' | 'json';

export interface Property {
  readonly key: string;
  readonly label: string;
  readonly schema: JsonObject;
  readonly required: boolean;
  readonly value: Json | undefined;
}

const SHAPES: Partial<Record<string, Shape>> = {
  boolean: 'choice',
  string: 'text',
  number: 'number',
  integer: 'number',
  object: 'object',
  array: 'list',
};

export function schemaOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** The control that edits a value. Whatever no simpler one could hold without loss is edited as JSON. */
export function shapeOf(schema: JsonObject, value: Json | undefined): Shape {
  if (Array.isArray(schema.enum)) return 'choice';
  const actual = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
  const shape = SHAPES[textOf(schema.type) ?? actual];
  if (!shape || (value !== undefined && shape !== SHAPES[actual])) return 'json';
  return shape === 'object' && propertiesOf(schema, schemaOf(value)).length === 0 ? 'json' : shape;
}

/** The schema's properties, then any others that the value has. No two share a label. */
export function propertiesOf(schema: JsonObject, value: JsonObject): Property[] {
  const declared = schemaOf(schema.properties);
  const required = Array.isArray(schema.required) ? schema.required : [];
  const properties = Object.keys({ ...declared, ...value }).map((key) => {
    const inner = schemaOf(own(declared, key));
    const label = textOf(inner.title) ?? words(key);
    return { key, label, schema: inner, required: required.includes(key), value: own(value, key) };
  });
  const distinct = new Set(properties.map(({ label }) => label)).size === properties.length;
  return distinct ? properties : properties.map((property) => ({ ...property, label: property.key }));
}

/** What a new answer starts as: the schema's defaults. */
export function initialValue(schema: JsonObject): Json | undefined {
  if (schema.default !== undefined) return schema.default;
  if (schema.type === 'array') return [];
  if (schema.type !== 'object') return undefined;
  const wanted = propertiesOf(schema, {}).filter(
    (each) => each.required || each.schema.default !== undefined,
  );
  return Object.fromEntries(wanted.map((each) => [each.key, initialValue(each.schema)]));
}

export function own(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}
