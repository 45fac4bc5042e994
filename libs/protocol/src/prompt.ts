import { fileBytes, isBase64, LIMITS, MEDIA_TYPE, type Part, type Prompt } from '@pawl/kernel';
import { z } from 'zod';
import type { wire } from './wire.ts';

const { fileLabelChars, messageFiles, promptFileBytes, promptParts } = LIMITS;

// Every message continues a sentence that begins with the field's name.
const text = z.string({ error: ({ input }) => (input === undefined ? 'is required' : 'must be a string') });
const label = text.max(fileLabelChars, `must have at most ${fileLabelChars} characters`);
const NOT_BASE64 = 'must be base64, padded and on one line, without a "data:" prefix';
const NOT_A_PART = 'must be { type: "text", text } or { type: "file", mediaType, data }';

const filePart = z.strictObject({
  type: z.literal('file'),
  mediaType: label.regex(MEDIA_TYPE, 'must be a media type, such as image/png'),
  data: text
    .min(1, 'must not be empty')
    .refine(isBase64, NOT_BASE64)
    .refine((data) => fileBytes({ data }) <= promptFileBytes, `must hold at most ${promptFileBytes} bytes`)
    .describe(`The file in base64. It may have ${promptFileBytes} bytes.`),
  name: label.refine((name) => /^[^\p{Cc}\p{Zl}\p{Zp}]+$/u.test(name), 'must be one line of text').optional(),
});

const part = z.discriminatedUnion(
  'type',
  [z.strictObject({ type: z.literal('text'), text }), filePart],
  NOT_A_PART,
);

const parts = z.preprocess(
  // One part too many is enough to refuse a list, however long it is.
  (value) => (Array.isArray(value) ? (value as unknown[]).slice(0, promptParts + 1) : value),
  z
    .array(part)
    .max(promptParts, `must have at most ${promptParts} parts`)
    .refine((all) => all.some((each) => each.type === 'file' || /\S/.test(each.text)), 'must not be empty')
    .refine(
      (all) => all.filter(({ type }) => type === 'file').length <= messageFiles,
      `must have at most ${messageFiles} files`,
    ),
);

/** What a caller says to an agent, with the limits of docs/limits.md. Every door checks a prompt with this. */
export const promptSchema: z.ZodType<Prompt> = z
  .union([text.regex(/\S/, 'must not be empty'), parts], {
    error({ input, errors }) {
      if (input === undefined) return 'is required';
      const issue = Array.isArray(input) ? errors[1]?.[0] : undefined;
      return issue ? describeIssue(issue) : 'must be a string, or a list of parts';
    },
  })
  .nonoptional('is required');

/** A union reports one issue for all of its options, so the place within the list goes in the message. */
function describeIssue(issue: z.core.$ZodIssue): string {
  const [position, field] = issue.path.map(String);
  if (position === undefined) return issue.message;
  const where = `has a part, at index ${position},`;
  if (issue.code === 'unrecognized_keys')
    return `${where} with an unknown field ${JSON.stringify(issue.keys[0]?.slice(0, fileLabelChars))}`;
  return field === undefined || field === 'type'
    ? `${where} that ${NOT_A_PART}`
    : `${where} whose ${field} ${issue.message}`;
}

/** The prompt of a start in protobuf: its text, and then its parts. */
export function promptOfStart({ prompt, promptParts: given }: wire.StartRequest): Prompt {
  if (given.length === 0) return prompt;
  const rest = given.map(({ text: words, file }): Part => {
    if (!file) return { type: 'text', text: words ?? '' };
    const data = Buffer.from(file.data ?? []).toString('base64');
    return { type: 'file', mediaType: file.mediaType ?? '', data, ...(file.name && { name: file.name }) };
  });
  return prompt ? [{ type: 'text', text: prompt }, ...rest] : rest;
}
