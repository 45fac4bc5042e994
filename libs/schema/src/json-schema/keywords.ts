/** Ajv has no way to list its keywords, so they are named here. */

/** The keywords that check a value, in any draft. Those for one type of value report their errors in this order. */
export const VALIDATING_KEYWORDS = [
  ...['$dynamicAnchor', '$dynamicRef', '$recursiveAnchor', '$recursiveRef', '$ref'],
  ...['const', 'enum', 'not', 'anyOf', 'oneOf', 'allOf', 'if', 'then', 'else'],
  ...['maximum', 'minimum', 'exclusiveMaximum', 'exclusiveMinimum'],
  ...['maxLength', 'minLength', 'pattern', 'format', 'multipleOf'],
  ...['maxItems', 'minItems', 'additionalItems', 'prefixItems', 'items'],
  ...['contains', 'maxContains', 'minContains', 'unevaluatedItems', 'uniqueItems'],
  ...['maxProperties', 'minProperties', 'required', 'propertyNames', 'additionalProperties', 'dependencies'],
  ...['properties', 'patternProperties', 'dependentRequired', 'dependentSchemas', 'unevaluatedProperties'],
];

/** Ajv checks the type apart from the other keywords. The rest of these name or describe a schema. */
const OTHER_KEYWORDS = [
  ...['type', 'nullable'],
  ...['$async', '$schema', '$id', 'id', '$anchor', '$defs', 'definitions', '$vocabulary', '$comment'],
  ...['title', 'description', 'default', 'deprecated', 'readOnly', 'writeOnly', 'example', 'examples'],
  ...['contentMediaType', 'contentEncoding', 'contentSchema'],
];

const KNOWN_KEYWORDS = new Set([...VALIDATING_KEYWORDS, ...OTHER_KEYWORDS]);

/** By convention, a keyword that starts with `x-` is its author's own label. */
export function isKnownKeyword(keyword: string): boolean {
  return KNOWN_KEYWORDS.has(keyword) || keyword.startsWith('x-');
}
