import type { Prompt } from '@pawl/kernel';
import { z } from 'zod';

const text = z.string().regex(/\S/, 'must not be empty');
const part = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('text'), text }),
  z.strictObject({ type: z.literal('file'), mediaType: text, data: z.base64(), name: text.optional() }),
]);

/** What answers an agent's question: whatever could be its prompt. */
export const answerSchema: z.ZodType<Prompt> = z.union(
  [text, z.array(part).min(1, 'must hold a part')],
  'must be text, or a list of text and file parts',
);
