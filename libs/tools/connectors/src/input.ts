import { isJsonObject, messageOf, type JsonObject } from '@pawl/kernel';
import { checkSchema, validate } from '@pawl/schema';
import type { StandardIssue, StandardSchema } from './define.ts';
import { toJson } from './to-json.ts';

/** An operation's `input`, in the two forms that come from it. */
export interface Input {
  /** What the model sees. */
  readonly schema: JsonObject;
  readonly parse: (args: JsonObject) => Parsed | Promise<Parsed>;
}

type Parsed = { readonly args: unknown } | { readonly problems: readonly string[] };

const NO_ARGUMENTS: Input = { schema: { type: 'object', properties: {} }, parse: () => ({ args: {} }) };

/** Keywords with which a schema can describe an object without naming a type. */
const OBJECT_KEYWORDS = ['properties', 'anyOf', 'oneOf', 'allOf', '$ref'];

/** Throws the reason why `input` cannot be used, worded to follow "the input". */
export function compileInput(input: unknown): Input {
  if (input === undefined) return NO_ARGUMENTS;
  const compiled = isLibrarySchema(input) ? fromStandard(input) : fromJsonSchema(input);
  const { schema } = compiled;
  if (schema.type ? schema.type === 'object' : OBJECT_KEYWORDS.some((key) => key in schema)) return compiled;
  throw new Error("must describe an object: use z.object({ … }) or { type: 'object', properties: { … } }");
}

/** Early releases of zod 3 lack `~standard`, so they are told by their `safeParse` method. */
function isLibrarySchema(input: unknown): input is Partial<StandardSchema> {
  return ['~standard', 'safeParse'].some((key) => key in Object(input));
}

function fromStandard({ '~standard': standard }: Partial<StandardSchema>): Input {
  if (!standard?.jsonSchema) {
    throw new Error(
      'cannot give its JSON Schema, as with zod 3 and zod/mini: use zod 4.2 or later, or a JSON Schema object',
    );
  }
  const { $schema, ...schema } = asJsonSchema(() => standard.jsonSchema.input({ target: 'draft-2020-12' }));
  return {
    schema,
    async parse(args) {
      const result = await standard.validate(args);
      return result.issues ? { problems: result.issues.map(describeIssue) } : { args: result.value };
    },
  };
}

function fromJsonSchema(input: unknown): Input {
  if (!isJsonObject(input)) throw new Error('must be a zod schema or a JSON Schema object');
  const schema = asJsonSchema(() => input);
  const fault = checkSchema(schema);
  if (fault) throw new Error(`is not usable as JSON Schema: ${fault}`);
  return {
    schema,
    parse(args) {
      const problems = validate(schema, args);
      return problems.length > 0 ? { problems } : { args };
    },
  };
}

function asJsonSchema(produce: () => object): JsonObject {
  try {
    return toJson(produce()) as JsonObject;
  } catch (cause) {
    throw new Error(
      `cannot be written as JSON Schema (${messageOf(cause)}): a model sends only JSON, so take that and convert it`,
      { cause },
    );
  }
}

function describeIssue({ message, path = [] }: StandardIssue): string {
  const keys = path.map((step) => String(typeof step === 'object' ? step.key : step));
  return keys.length > 0 ? `${keys.join('.')}: ${message}` : message;
}
