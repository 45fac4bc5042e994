import type { SkillFiles } from '@pawl/descriptor';
import { isJsonObject } from '@pawl/kernel';
import { z } from 'zod';

const { additionalProperties } = z.toJSONSchema(
  z.record(
    z.string(),
    z.union([
      z.string(),
      z.object({ type: z.literal('file'), mediaType: z.string(), data: z.string().describe('In base64.') }),
    ]),
  ),
  { io: 'input' },
);

/** Its members are checked with the definition, as on every host. `z.record` would drop a file named `__proto__`. */
export const skillFiles = z.unknown().refine(isJsonObject, 'must be an object from path to content').meta({
  type: 'object',
  additionalProperties,
  description: "A skill's other files, by their paths below its folder.",
}) as z.ZodType<SkillFiles>;
