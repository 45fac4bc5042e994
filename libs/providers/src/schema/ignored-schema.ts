import type { ModelTarget } from '@pawl/kernel';
import { openaiApi } from '../openai-url.ts';

const MAKERS_MODEL = /claude|gpt-\d|(^|\/)o\d/;

/**
 * Whether a server may take an output schema and never show it to its model, as llama.cpp does on Responses and
 * Messages. The system prompt then states the schema too.
 */
export function mayIgnoreOutputSchema(target: ModelTarget): boolean {
  if (target.baseURL === undefined || MAKERS_MODEL.test(target.model)) return false;
  return (
    target.provider === 'anthropic' || (target.provider === 'openai' && openaiApi(target) === 'responses')
  );
}
