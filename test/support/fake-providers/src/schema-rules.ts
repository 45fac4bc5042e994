import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { demand } from './format.ts';
import type { SeenTool } from './script.ts';

export interface ToolRules {
  readonly name: RegExp;
  readonly propertyKey: RegExp;
  readonly notAtRoot: readonly string[];
  readonly arraysNeedItems?: true;
  readonly noUnicodeClasses?: true;
}

export interface OutputRules {
  readonly unsupported: readonly string[];
  readonly closedObjects?: true;
  readonly allRequired?: true;
}

const metaSchema = new Ajv2020();

export function checkTools(tools: readonly SeenTool[], rules: ToolRules): void {
  demand(new Set(tools.map((tool) => tool.name)).size === tools.length, 'Tool names must be unique');
  for (const { name, schema } of tools) {
    demand(rules.name.test(name), `The tool name ${name} does not match ${rules.name.source}`);
    demand(schema.type === 'object', `The schema of ${name} must have the type object`);
    demand(
      metaSchema.validateSchema({ ...schema, $schema: undefined }),
      `The schema of ${name} is not JSON Schema 2020-12`,
    );
    for (const keyword of rules.notAtRoot) {
      demand(!(keyword in schema), `The schema of ${name} has ${keyword} at its root`);
    }
    for (const node of schemasIn(schema)) {
      const { $ref, type, items, pattern } = node;
      demand(
        !rules.noUnicodeClasses || typeof pattern !== 'string' || !/\\p\{/i.test(pattern),
        `Invalid schema for function '${name}': a pattern is not a 'regex'`,
      );
      demand(typeof $ref !== 'string' || resolves(schema, $ref), `The schema of ${name} has a dangling $ref`);
      demand(
        !rules.arraysNeedItems || ![type].flat().includes('array') || items,
        `An array of ${name} has no items`,
      );
      for (const key of propertyKeys(node)) {
        demand(
          rules.propertyKey.test(key),
          `The property key ${key} does not match ${rules.propertyKey.source}`,
        );
      }
    }
  }
}

export function checkOutputSchema(schema: JsonObject | undefined, rules: OutputRules): void {
  for (const node of schemasIn(schema)) {
    for (const keyword of rules.unsupported) {
      demand(!(keyword in node), `An output schema does not support ${keyword}`);
    }
    if (node.type !== 'object') continue;
    const required = [node.required].flat();
    demand(
      !rules.closedObjects || node.additionalProperties === false,
      'An output schema must close its objects',
    );
    demand(
      !rules.allRequired || propertyKeys(node).every((key) => required.includes(key)),
      'An output schema must require every property',
    );
  }
}

function schemasIn(schema: Json | undefined): JsonObject[] {
  if (!isJsonObject(schema)) return [];
  const { properties, $defs, definitions, items, prefixItems, additionalProperties, anyOf, oneOf, allOf } =
    schema;
  const named = [properties, $defs, definitions].filter(isJsonObject).flatMap((map) => Object.values(map));
  const unnamed = [items, prefixItems, additionalProperties, anyOf, oneOf, allOf].flat();
  return [schema, ...[...named, ...unnamed].flatMap(schemasIn)];
}

function propertyKeys({ properties }: JsonObject): string[] {
  return isJsonObject(properties) ? Object.keys(properties) : [];
}

function resolves(root: JsonObject, ref: string): boolean {
  const [start, ...steps] = ref.split('/');
  const child = (node: Json | undefined, step: string): Json | undefined =>
    (node as JsonObject | undefined)?.[step];
  return start === '#' && steps.reduce(child, root) !== undefined;
}
