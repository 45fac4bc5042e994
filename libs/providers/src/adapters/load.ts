import type { ModelTarget } from '@pawl/kernel';
import { openaiApi } from '../openai-url.ts';
import type { Adapter } from './adapter.ts';

/** Each adapter is loaded on first use, because Gemini's brings a large SDK. */
const IMPORTS = {
  anthropic: () => import('./anthropic.ts'),
  responses: () => import('./responses.ts'),
  chat: () => import('./chat.ts'),
  gemini: () => import('./gemini.ts'),
};

const loaded: Partial<Record<keyof typeof IMPORTS, Adapter>> = {};

export async function loadAdapter(target: ModelTarget): Promise<Adapter> {
  const format = target.provider === 'openai' ? openaiApi(target) : target.provider;
  return (loaded[format] ??= (await IMPORTS[format]()).adapter);
}
