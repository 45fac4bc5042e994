import { createHash } from 'node:crypto';
import { fault, toJson, type Reading } from '@pawl/connectors';
import { isJsonObject, messageOf, type Outcome } from '@pawl/kernel';
import { z } from 'zod';

const part = z.looseObject({ text: z.string().optional() });
const toolResult = z.object({
  content: z.array(part).default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
const resourceResult = z.object({ contents: z.array(part) });

const CODE = /^[A-Z][A-Z0-9_]{0,63}$/;

/** A tool's structured content, or else its content. An error that names a `code` has that one. */
export function outcomeOf(tool: string, result: unknown): Outcome {
  try {
    const { content, structuredContent, isError } = shaped(toolResult, result);
    const value = toJson(structuredContent ?? valueOf(content));
    if (!isError) return { ok: true, value };

    const output = isJsonObject(value) ? value : undefined;
    const code = typeof output?.code === 'string' && CODE.test(output.code) ? output.code : 'MCP_TOOL_ERROR';
    const text = content.flatMap((each) => each.text ?? []).join('\n');
    const message = typeof output?.message === 'string' ? output.message : text || `${tool} failed.`;
    return { ...fault(code, message), output };
  } catch (error) {
    return fault('TOOL_INVALID_RESULT', `${tool} ran, but its result cannot be used: ${messageOf(error)}`);
  }
}

export function readingOf(uri: string, result: unknown): Outcome<Reading> {
  try {
    const value = toJson(valueOf(shaped(resourceResult, result).contents));
    const version = createHash('sha256').update(JSON.stringify(value)).digest('base64url');
    return { ok: true, value: { version, value } };
  } catch (error) {
    return fault('TOOL_INVALID_RESULT', `The content of ${uri} cannot be used: ${messageOf(error)}`);
  }
}

function shaped<T>(schema: z.ZodType<T>, result: unknown): T {
  const parsed = schema.safeParse(result);
  if (parsed.success) return parsed.data;
  throw new Error(`it is not what MCP prescribes (${z.prettifyError(parsed.error)})`);
}

/** One part stands for itself, and several make a list. A part that is not text stays as it came. */
function valueOf(parts: readonly z.output<typeof part>[]): unknown {
  const values = parts.map((each) => (each.text === undefined ? each : parsed(each.text)));
  return values.length > 1 ? values : values[0];
}

/** Text such as `1.10` or a long id stays text, because a number would not keep it. */
function parsed(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'number' && String(value) !== text.trim() ? text : value;
  } catch {
    return text;
  }
}
