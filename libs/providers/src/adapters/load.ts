import type { ModelTarget } from '@pawl/kernel';
import type { Adapter } from './adapter.ts';

/** Each adapter is loaded on first use, because Gemini's brings a large SDK. */
const IMPORTS = {
  anthropic: () => import('./anthropic.ts'),
  responses: () => import('./responses.ts'),
  chat: () => import('./chat.ts'),
  gemini: () => import('./gemini.ts'),
};

const loaded: Partial<Record<keyof typeof IMPORTS, Adapter>> = {};

export async function loadAdapter({ provider, api, baseURL }: ModelTarget): Promise<Adapter> {
  const format = provider === 'openai' ? (api ?? (baseURL === undefined ? 'responses' : 'chat')) : provider;
  return (loaded[format] ??= (await IMPORTS[format]()).adapter);
}
