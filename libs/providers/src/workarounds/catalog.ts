/**
 * What Pawl adds to a request of its own accord, and how to do without each thing where a server refuses it.
 * Turns record these names, and later reasoning is signed over the edits, so both are a stored format.
 */
import type { JsonObject } from '@pawl/kernel';
import { anyOf } from '../error-words.ts';
import { withSchema, type Prompt } from '../prompt.ts';
import { namesAndTypes, withoutConstraints } from '../schema/simplify.ts';
import { withAlternatingRoles, withoutField } from './edit-body.ts';

export interface Workaround {
  /** A refusal calls for it if it matches all of these. */
  readonly refusal: readonly RegExp[];
  readonly editPrompt?: (prompt: Prompt) => Prompt;
  /** A second edit of the same body changes nothing. */
  readonly editBody?: (body: JsonObject) => JsonObject;
  /** The turns before it must be rebuilt, since their reasoning is signed over what it changes. */
  readonly outdatesTurns?: true;
}

/** The tool that compaction offers. No spec asks for it. */
const RECALL_TOOL = 'pawl__recall';

const NOT_TAKEN =
  /unsupported|not support|unknown|unrecogni[sz]ed|unexpected|extra.(inputs|forbidden)|not (permitted|allowed|known)/i;
const ABOUT_OUTPUT_SCHEMA = anyOf(
  /output_config(?!\.effort)|response_?format|text\.format|response_?(json_?)?schema|response.?mime.?type/,
  /\bjson_schema|json mode|structured.output|grammar|schema conversion/,
);
const ABOUT_TOOL_SCHEMA =
  /schema|grammar|regex|resolving ref|function[._]parameters|function_?declarations|tools\W{1,3}\d+\W.{0,20}parameters|error rendering prompt/i;
const TAKES_NO_MORE_TOOLS = anyOf(
  /not support (tool|function)|support tool use|enable-auto-tool-choice|requires --jinja|unsupported param\w*\W+tools/,
  /(tools?|tool.(use|calling)|function.calling)\W{1,3}(is |are )?(not (supported|enabled)|unsupported)/,
  /"body",\s*"tools"\]|argument supplied: tools|tools.{0,80}\b128\b/,
);
const ABOUT_PAST_TURNS = anyOf(
  /signature|encrypted.content|`(redacted_)?thinking`|are not persisted|without its required|duplicate item/,
  /tool.call.id|call_id|tool_calls\[\d+\]|tool_use\.(id|name)|input\[\d+\]\.(id|name|status)/,
);

function leaveOut(field: string, ...paths: string[]): Workaround {
  return {
    refusal: [new RegExp(`(?<![\\w-])${field}(?![\\w-])`), NOT_TAKEN],
    editBody: (body) => withoutField(body, field, paths),
  };
}

/** In the order in which they are tried and applied: those that give up least come first. */
export const WORKAROUNDS = {
  no_stream_options: leaveOut('stream_options', ''),
  no_strict: leaveOut('strict', 'tools.function'),
  no_prompt_cache_key: leaveOut('prompt_cache_key', ''),
  no_cache_control: leaveOut('cache_control', '', 'system', 'tools', 'messages.content'),
  no_reasoning: leaveOut('reasoning', 'messages'),
  no_reasoning_content: leaveOut('reasoning_content', 'messages'),
  no_reasoning_details: leaveOut('reasoning_details', 'messages'),
  no_extra_content: leaveOut('extra_content', 'messages.tool_calls'),
  no_encrypted_reasoning: {
    refusal: [/encrypted content is not supported/i],
    // The route to Azure asks for it, unless the body has an `include` already.
    editBody: (body) => ('input' in body ? { include: [], ...body } : body),
  },
  max_completion_tokens: {
    refusal: [/use \W?max_completion_tokens/i],
    editPrompt: (prompt) => ({
      ...prompt,
      target: { ...prompt.target, maxTokensField: prompt.target.maxTokensField ?? 'max_completion_tokens' },
    }),
  },
  reasoning_off: {
    refusal: [/tools with reasoning_effort are not supported/i],
    editBody: (body) =>
      'messages' in body && 'tools' in body ? { reasoning_effort: 'none', ...body } : body,
  },
  no_stream: {
    refusal: [
      /verified to stream|tools with stream|\bstream(ing)?\W{1,3}(is )?(not supported|unsupported)|not support stream/i,
    ],
  },
  alternating_roles: {
    refusal: [/roles must alternate|unexpected role \W?user|successive user/i],
    editBody: withAlternatingRoles,
  },
  no_recall: {
    refusal: [TAKES_NO_MORE_TOOLS],
    editPrompt: (prompt) => ({ ...prompt, tools: prompt.tools.filter(({ name }) => name !== RECALL_TOOL) }),
    outdatesTurns: true,
  },
  output_schema_in_prompt: {
    refusal: [ABOUT_OUTPUT_SCHEMA],
    editPrompt: (prompt) =>
      prompt.outputSchema
        ? { ...prompt, system: withSchema(prompt.system, prompt.outputSchema), outputSchema: undefined }
        : prompt,
    outdatesTurns: true,
  },
  no_schema_constraints: {
    refusal: [ABOUT_TOOL_SCHEMA],
    editPrompt: (prompt) => ({
      ...prompt,
      tools: prompt.tools.map((tool) => ({ ...tool, schema: withoutConstraints(tool.schema) })),
    }),
    outdatesTurns: true,
  },
  schemas_in_descriptions: {
    refusal: [ABOUT_TOOL_SCHEMA],
    editPrompt: (prompt) => ({
      ...prompt,
      tools: prompt.tools.map((tool) => ({
        ...tool,
        description: `${tool.description}\nIts arguments must match this JSON Schema: ${JSON.stringify(tool.schema)}`,
        schema: namesAndTypes(tool.schema),
      })),
    }),
    outdatesTurns: true,
  },
  rebuilt_turns: { refusal: [ABOUT_PAST_TURNS], outdatesTurns: true },
} satisfies Record<string, Workaround>;

export type WorkaroundName = keyof typeof WORKAROUNDS;
