import OpenAI from 'openai';
import type { Dialect } from '../prompt.ts';
import { CLIENT_OPTIONS } from './client-options.ts';

/** Serves both the Responses API and Chat Completions. */
export const client = new OpenAI({ ...CLIENT_OPTIONS, organization: null, project: null, adminAPIKey: null });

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
