import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { fault, toJson, type Reading } from '@pawl/connectors';
import {
  extractFiles,
  isJsonObject,
  messageOf,
  type Json,
  type JsonObject,
  type Outcome,
} from '@pawl/kernel';
import { holdsTooManyValues, parseResultJson } from '@pawl/schema';
import { z } from 'zod';
import { UNREAD_RESULT } from './exact-messages.ts';
import { withFileParts } from './file-parts.ts';

/** A part that is no object costs only itself, and a member that is `null` counts as absent. */
const part = z.looseObject({ text: z.string().optional() });
const parts = z.preprocess(
  (list) => (Array.isArray(list) ? list.filter(isJsonObject).map(withoutNulls) : (list ?? [])),
  z.array(part),
);
const toolResult = z.object({
  content: parts.default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
const resourceResult = z.object({ contents: parts });

const CODE = /^[A-Z][A-Z0-9_]{0,63}$/;

/** A tool's structured content and its content, as one value. An error that names a `code` has that one. */
export function outcomeOf(tool: string, result: unknown): Outcome {
  try {
    const { content, structuredContent, isError } = shaped(toolResult, result);
    const value = withFileParts(
      toJson(structuredContent == null ? valueOf(content) : combine(structuredContent, content)),
    );
    if (!isError) return { ok: true, value };

    const output = isJsonObject(value) ? value : filesOf(value);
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
    return { ok: true, value: { version, value: withFileParts(value) } };
  } catch (error) {
    return fault('TOOL_INVALID_RESULT', `The content of ${uri} cannot be used: ${messageOf(error)}`);
  }
}

/** An error's text becomes its message. Its files, such as a screenshot of what went wrong, go beside that. */
function filesOf(value: Json): JsonObject | undefined {
  const { files } = extractFiles(value);
  return files.length > 0 ? { files } : undefined;
}

function withoutNulls(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null));
}

function shaped<T>(schema: z.ZodType<T>, result: unknown): T {
  const unread = isJsonObject(result) ? result[UNREAD_RESULT] : undefined;
  if (typeof unread === 'string') throw new Error(unread);
  const parsed = schema.safeParse(result);
  if (parsed.success) return parsed.data;
  throw new Error(`it is not what MCP prescribes (${z.prettifyError(parsed.error)})`);
}

/** The parts that say more than the structured content go beside its members, so pointers into it stay valid. */
function combine(structured: unknown, content: readonly z.output<typeof part>[]): unknown {
  const members: unknown[] = isJsonObject(structured) ? Object.values(structured) : [];
  const known = [structured, ...members, ...members.flat()];
  const more = content.filter((each) => {
    const forms = each.text === undefined ? [each] : [each.text, parsed(each.text)];
    return each.text !== '' && !forms.some((form) => known.some((value) => isDeepStrictEqual(form, value)));
  });
  if (more.length === 0) return structured;
  const hasRoom = isJsonObject(structured) && !('_content' in structured);
  return hasRoom ? { ...structured, _content: valueOf(more) } : [structured, valueOf(more)];
}

/** A single part becomes the value, and several become a list. */
function valueOf(content: readonly z.output<typeof part>[]): unknown {
  const values = content.map((each) => (each.text === undefined ? each : parsed(each.text)));
  return values.length > 1 ? values : values[0];
}

/** Text such as `1.10` or a long id stays text, because a number would not keep it. So does JSON with too many values. */
function parsed(text: string): unknown {
  if (holdsTooManyValues(text)) return text;
  try {
    const value = parseResultJson(text);
    return typeof value === 'number' && String(value) !== text.trim() ? text : value;
  } catch {
    return text;
  }
}
