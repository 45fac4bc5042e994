import { isJsonObject, type FilePart } from '@pawl/kernel';
import { z } from 'zod';
import type { Dialect } from '../prompt.ts';
import type { Adapter } from './adapter.ts';
import { tokens, usageOf } from './usage.ts';

const OWN_MODEL = /(^|\/)(gpt-|o)\d/;
const WITHOUT_JSON_SCHEMA = /gpt-3|gpt-4($|-)|gpt-4o-2024-05-13|deepseek/i;

export const dialect: Dialect = {
  propertyKey: /^[\w.-]{1,64}$/,
  output: { keywords: ['const', 'minimum', 'maximum', 'minItems', 'maxItems'], optionalProperties: 0 },
  constrainsOutput({ target: { model, baseURL }, tools }) {
    if (WITHOUT_JSON_SCHEMA.test(model)) return false;
    // A compatible server may hold every turn to the schema, which leaves the model no way to call a tool.
    return baseURL === undefined || tools.length === 0 || OWN_MODEL.test(model);
  },
};

export const takesType: Adapter['takesType'] = (type) =>
  /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/.test(type);

/** The APIs require a name, and judge a file by its ending. */
export function pdfName({ name = 'document' }: FilePart): string {
  return name.endsWith('.pdf') ? name : `${name}.pdf`;
}

const count = tokens.nullish();
const Details = z
  .object({ cached_tokens: count, cache_write_tokens: count, reasoning_tokens: count })
  .nullish()
  .catch(null);

/** The two APIs report the same figures, under their own names for input and output. */
export function usageReader(input: string, output: string): Adapter['readUsage'] {
  return (body) => {
    const usage = isJsonObject(body) && isJsonObject(body.usage) ? body.usage : {};
    const [inputTokens, outputTokens] = [input, output].map((name) => tokens.safeParse(usage[name]).data);
    if (inputTokens === undefined || outputTokens === undefined) return undefined;
    const [ofInput, ofOutput] = [input, output].map((name) => Details.parse(usage[`${name}_details`]));
    return usageOf(inputTokens, outputTokens, {
      cacheReadTokens: ofInput?.cached_tokens,
      cacheWriteTokens: ofInput?.cache_write_tokens,
      reasoningTokens: ofOutput?.reasoning_tokens,
    });
  };
}
